package live

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/rules"
)

// prompt asks the user, in the footer, about one gate, question or notice.
type prompt struct {
	id, digest, from string
	isGate, isGrant  bool
	// glance is a gate's action in short, and warning says if that is not all of it.
	glance, warning string
	// isAside is set for a notice, which the run does not wait for.
	isAside bool
	input   textinput.Model
	// puzzled is set after a reply that was no answer.
	puzzled bool
}

func newPrompt(need protocol.Need) *prompt {
	input := textinput.New()
	input.Prompt = "› "
	input.SetStyles(textinput.Styles{})
	input.Focus()
	return &prompt{
		id: need.ID, digest: need.Digest, from: need.From, input: input,
		glance: view.Glance(need.Action), warning: view.LongAction(need.Action),
		isGate: need.Kind == protocol.NeedGate, isGrant: view.Card(need).IsGrant, isAside: need.Kind == protocol.NeedNotice,
	}
}

// press takes a key or a paste, and returns the request once there is one.
func (p *prompt) press(event uv.Event) (request protocol.Request, answered bool) {
	switch event := event.(type) {
	case uv.PasteEvent:
		p.input, _ = p.input.Update(tea.PasteMsg(event))
	case uv.KeyPressEvent:
		if !event.MatchString("enter", "ctrl+j") {
			p.input, _ = p.input.Update(tea.KeyPressMsg(event))
			break
		}
		request, answered = p.read(strings.TrimSpace(p.input.Value()))
		p.puzzled = !answered
	}
	return request, answered
}

// read understands a reply. An approval must stand alone: "yes, but not to
// main" is not one.
func (p *prompt) read(reply string) (protocol.Request, bool) {
	if !p.isGate {
		return protocol.Request{Kind: protocol.RequestAnswer, Item: p.id, Text: reply}, reply != ""
	}
	word, reason, _ := strings.Cut(reply, " ")
	switch strings.ToLower(strings.TrimRight(word, ",.:!")) {
	case "y", "yes":
		return protocol.Request{Kind: protocol.RequestApprove, Item: p.id}, reason == ""
	case "always":
		return protocol.Request{Kind: protocol.RequestApprove, Item: p.id, ForRun: true}, reason == ""
	case "keep":
		return protocol.Request{Kind: protocol.RequestApprove, Item: p.id, Keep: true}, reason == "" && p.isGrant
	case "n", "no":
		return protocol.Request{Kind: protocol.RequestDeny, Item: p.id, Text: strings.TrimSpace(reason)}, true
	default:
		return protocol.Request{}, false
	}
}

// rows draws the prompt. The post above it shows the action or question whole, but may have scrolled away.
func (p *prompt) rows(printer *render.Printer) []string {
	title, keys := render.Urgent("?")+" Your answer to "+printer.Author(p.from), "Enter sends it"
	if p.isGate {
		title = render.Urgent("▲") + " Approve " + printer.Author(p.from) + "'s gate " + p.id + "?\n" + render.Strong(p.glance)
		if p.warning != "" {
			title += "\n" + render.Urgent(p.warning)
		}
		keys = "y · n [reason] · always (this run), then Enter"
	}
	if p.isGrant {
		keys = "y (this run) · n [reason] · keep (in the config), then Enter"
	}
	if p.isAside {
		title = render.Urgent("?") + " " + rules.IsMendingAsked
		keys = "Enter sends it to the team · Enter alone skips · the run goes on"
	}
	hint := render.Faint(keys)
	if p.puzzled {
		hint = render.Urgent(keys)
	}
	width, _ := printer.Size()
	const margins = 4 // the prompt, the cursor and the last column
	p.input.SetWidth(max(width-margins, 1))
	return strings.Split(printer.Hang("", "  ", title)+"\n"+p.input.View()+"\n"+printer.Hang("  ", "  ", hint), "\n")
}
