package tools

import (
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"autodev/shared/protocol"
)

// enums lists the values of the types that have few.
func enums() map[reflect.Type]*jsonschema.Schema {
	return map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[protocol.Kind](): {Type: "string", Enum: []any{
			protocol.Say, protocol.WorkDone, protocol.Handoff, protocol.Wait, protocol.Gate, protocol.Done,
		}},
	}
}

// ReadThreadArgs are read_thread's arguments.
type ReadThreadArgs struct {
	After  *int64 `json:"after,omitzero" jsonschema:"Read the posts that follow this seq; 0 is the start."`
	Before int64  `json:"before,omitzero" jsonschema:"Read the posts that precede this seq."`
	Limit  int    `json:"limit,omitzero" jsonschema:"How many posts at most; 10 unless set."`
	Offset int    `json:"offset,omitzero" jsonschema:"Characters of the first post to skip, to go on with one that was cut."`
}

// ReadThread defines read_thread.
func ReadThread(handle Handler[ReadThreadArgs]) Tool {
	tool := Define("read_thread", "Read posts of the team's thread in full. With no arguments, the newest.", handle)
	tool.definition.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
	return tool
}

// PostArgs are post's arguments.
type PostArgs struct {
	Kind    protocol.Kind `json:"kind" jsonschema:"The move you are making."`
	Text    string        `json:"text" jsonschema:"Markdown. Put the point in the first line: it is all that others see until they open the post."`
	Handoff string        `json:"handoff,omitzero" jsonschema:"Who should speak next: a participant's name, or user to ask the user (with kind say)."`
	Action  string        `json:"action,omitzero" jsonschema:"For a gate: the exact command or deed to approve."`
}

// Post defines post.
func Post(handle Handler[PostArgs]) Tool {
	tool := Define("post", "Post to the team's thread. This ends your turn, so call it once, last, and on its own.", handle)
	tool.endsTurn = true
	return tool
}

// TellUserArgs are tell_user's arguments.
type TellUserArgs struct {
	Text string   `json:"text" jsonschema:"What the user should know or do."`
	Hold []string `json:"hold,omitzero" jsonschema:"[\"browser\"] keeps everyone off the browser until the user answers."`
}

// TellUser defines tell_user.
func TellUser(handle Handler[TellUserArgs]) Tool {
	return Define("tell_user", "Leave the user a notice without stopping the run or ending your turn. Once per turn; an answer reaches you in a later turn.", handle)
}

// RememberArgs are remember's arguments.
type RememberArgs struct {
	Text string `json:"text" jsonschema:"A decision with its reason, a constraint or a dead end."`
}

// Remember defines remember.
func Remember(handle Handler[RememberArgs]) Tool {
	return Define("remember", "Add an entry to the team's memory, which outlasts your context.", handle)
}

// ReviseArgs are revise's arguments.
type ReviseArgs struct {
	ID   string `json:"id" jsonschema:"The entry's id, as the memory file shows it."`
	Text string `json:"text" jsonschema:"The entry's new text."`
}

// Revise defines revise.
func Revise(handle Handler[ReviseArgs]) Tool {
	return Define("revise", "Replace the text of a memory entry.", handle)
}

// ForgetArgs are forget's arguments.
type ForgetArgs struct {
	ID string `json:"id" jsonschema:"The entry's id, as the memory file shows it."`
}

// Forget defines forget.
func Forget(handle Handler[ForgetArgs]) Tool {
	return Define("forget", "Remove a memory entry that no longer holds.", handle)
}

// VerdictArgs are verdict's arguments.
type VerdictArgs struct {
	Accept bool   `json:"accept" jsonschema:"True only if the goal is wholly met."`
	Text   string `json:"text" jsonschema:"What you verified; or each gap, where it is, and what would close it."`
}

// Verdict defines verdict.
func Verdict(handle Handler[VerdictArgs]) Tool {
	tool := Define("verdict", "Give your verdict on the work. This ends the audit, so call it once, last.", handle)
	tool.endsTurn = true
	return tool
}
