package claude_test

import (
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/agent/claude"
)

const (
	// finish ends a script as Claude Code does: with a result, and then only when its input ends.
	finish = `echo '{"type":"result"}'; cat >/dev/null`
	// showAnswer reports the next line of input on stderr, which a crash passes on.
	showAnswer = `read -r answer; echo "$answer" >&2; exit 1`
	hugeText   = `head -c 17000000 /dev/zero | tr '\0' x`
)

// scriptedTurn is taken by a shell script, once it has read the two opening messages.
func scriptedTurn(t *testing.T, script string) *agenttest.Turn {
	t.Helper()
	turn := agenttest.NewTurn(t, sandbox.New(t), t.TempDir(), nil)
	turn.Program = []string{"sh", "-c", "read -r _; read -r _\n" + script, "scripted"}
	return turn
}

func TestABadEventNeverEndsOrHangsTheTurn(t *testing.T) {
	for name, test := range map[string]struct {
		script   string
		warnings int
	}{
		"unknown":       {`echo '{"type":"novel","message":7}'; echo '{"type":"system","subtype":"novel"}'; echo`, 0},
		"not JSON":      {`printf 'oops \377\n{"type":\n[1]\n'`, 3},
		"wrong types":   {`echo '{"type":"assistant","message":{"content":7}}'`, 1},
		"empty":         {`echo '{"type":"assistant"}'; echo '{"type":"stream_event"}'; echo null`, 0},
		"huge":          {hugeText + `; echo`, 1},
		"flood":         {`seq 5000`, 10},
		"bad result":    {`echo '{"type":"result","is_error":"no"}'; cat >/dev/null`, 1},
		"broken result": {`echo '{"total_cost_usd":0,"result":"cut'; cat >/dev/null`, 1},
	} {
		t.Run(name, func(t *testing.T) {
			turn := scriptedTurn(t, test.script+`
				echo '{"type":"assistant","message":{"content":[{"type":"text","text":"Still here."}]}}'
				`+finish)
			_, err := claude.Provider{}.Run(t.Context(), turn.Turn)
			warnings, messages := turn.Events(protocol.EventWarning), turn.Events(protocol.EventMessage)
			if err != nil || len(warnings) != test.warnings || len(messages) != 1 {
				t.Errorf("got %v, warnings %+v and messages %+v", err, warnings, messages)
			}
		})
	}
}

func TestEveryRequestIsAnsweredAndAnUnreadableOneIsDenied(t *testing.T) {
	const request = `printf '{"type":"control_request","request_id":"r","request":'; `
	for name, test := range map[string]struct{ rest, want string }{
		"unknown":   {`echo '{"subtype":"novel"}}'`, `"subtype":"error"`},
		"bad input": {`echo '{"subtype":"hook_callback","input":7}}'`, `"permissionDecision":"deny"`},
		"broken":    {`echo '{"subtype":"can_use_tool"'`, `"behavior":"deny"`},
		"huge":      {hugeText + `; echo`, `"permissionDecision":"deny"`},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := claude.Provider{}.Run(t.Context(), scriptedTurn(t, request+test.rest+"; "+showAnswer).Turn)
			wantFailure(t, err, agent.Failure{Kind: agent.Crashed, Message: test.want, Fix: "claude doctor"})
		})
	}
}

func TestASessionIsKeptWhenAFreshOneFailsToo(t *testing.T) {
	turn := scriptedTurn(t, `echo 'out of memory' >&2; exit 7`)
	turn.Session = agent.Session{ID: "earlier"}
	result, err := claude.Provider{}.Run(t.Context(), turn.Turn)
	wantFailure(t, err, agent.Failure{Kind: agent.Crashed, Message: "exit code 7: out of memory", Fix: "claude doctor"})
	if result.Session != turn.Session || len(turn.Processes()) != 2 {
		t.Errorf("got %+v from %d processes", result, len(turn.Processes()))
	}
}

func TestASessionThatOverflowedIsNotResumed(t *testing.T) {
	turn := scriptedTurn(t, `echo '{"type":"system","subtype":"init","session_id":"full"}'
		echo '{"type":"result","is_error":true,"terminal_reason":"prompt_too_long","result":"Too long"}'`)
	result, err := claude.Provider{}.Run(t.Context(), turn.Turn)
	wantFailure(t, err, agent.Failure{Kind: agent.ContextOverflow, Message: "Too long"})
	if result.Session.ID != "" {
		t.Errorf("got %+v", result)
	}
}

func TestAnAgentThatOutstaysItsPostIsEnded(t *testing.T) {
	if testing.Short() {
		t.Skip("waits out the grace")
	}
	t.Parallel()
	turn := scriptedTurn(t, `sleep 600`)
	turn.Post("Done.")
	if _, err := (claude.Provider{}).Run(t.Context(), turn.Turn); err != nil {
		t.Error(err)
	}
	wantGone(t, turn)
}
