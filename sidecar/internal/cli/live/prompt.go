package live

import (
	"strconv"
	"strings"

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
	options []string
	reply   *line
	// puzzled is set after a reply that was no answer.
	puzzled bool
	// age is how many frames it has been in sight.
	age int
	// hasKeys is set while keys go to reply. yields is set while only Tab can bring that about.
	hasKeys, yields bool
}

func newPrompt(need protocol.Need) *prompt {
	return &prompt{
		id: need.ID, digest: need.Digest, from: need.From, options: need.Options, reply: newLine(""),
		glance: view.Glance(need.Action), warning: view.LongAction(need.Action),
		isGate: need.Kind == protocol.NeedGate, isGrant: view.Card(need).IsGrant, isAside: need.Kind == protocol.NeedNotice,
	}
}

// press takes a key or a paste, and returns the request once there is one.
func (p *prompt) press(event uv.Event) (request protocol.Request, answered bool) {
	switch {
	case isKey(event, "down"):
		p.offer(p.chosen() + 1)
	case isKey(event, "up"):
		p.offer(max(p.chosen(), 0) - 1)
	case p.reply.edit(event):
		if i := p.chosen(); i >= 0 {
			p.reply.set(p.options[i])
		}
		request, answered = p.read(p.reply.text())
		p.puzzled = !answered
	}
	return request, answered
}

// offer makes an option the reply, unless the user has typed one of their own.
func (p *prompt) offer(i int) {
	if n := len(p.options); n > 0 && (p.reply.text() == "" || p.chosen() >= 0) {
		p.reply.set(p.options[(i+n)%n])
	}
}

// chosen is the option that the reply names, or -1.
func (p *prompt) chosen() int {
	for i, option := range p.options {
		if reply := p.reply.text(); reply == option || p.isNumbered() && reply == strconv.Itoa(i+1) {
			return i
		}
	}
	return -1
}

// isNumbered is false if an option has a digit, as a number may then be an answer in itself.
func (p *prompt) isNumbered() bool {
	return !strings.ContainsAny(strings.Join(p.options, ""), "0123456789")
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

// heading says what is asked. The post above it shows the action or question whole, but may have scrolled away.
func (p *prompt) heading(printer *render.Printer) []string {
	title := render.Urgent("?") + " Your answer to " + printer.Author(p.from)
	switch {
	case p.isGate:
		title = render.Urgent("▲") + " Approve " + printer.Author(p.from) + "'s gate " + p.id + "?\n" + render.Strong(p.glance)
		if p.warning != "" {
			title += "\n" + render.Urgent(p.warning)
		}
	case p.isAside:
		title = render.Urgent("?") + " " + rules.IsMendingAsked
	}
	title = printer.Hang("", "  ", title)
	for i, option := range p.options {
		sign, label := "  ○ ", render.Line(option)
		if p.isNumbered() {
			label = strconv.Itoa(i+1) + " " + label
		}
		if i == p.chosen() {
			sign, label = "  ● ", render.Strong(label)
		}
		title += "\n" + printer.Hang(sign, "    ", label)
	}
	return strings.Split(title, "\n")
}

// replyRows draws the reply, and the keys that apply to it.
func (p *prompt) replyRows(printer *render.Printer, width int) []string {
	keys := "Enter sends it"
	switch {
	case p.isGrant:
		keys = "y (this run) · n [reason] · keep (in the config), then Enter"
	case p.isGate:
		keys = "y · n [reason] · always (this run), then Enter"
	case p.isAside:
		keys = "Enter sends it to the team · Enter alone skips · the run goes on"
	case len(p.options) > 0:
		keys = "↑ ↓ choose, or type an answer · Enter sends it"
	}
	hint := render.Faint(keys)
	if p.puzzled {
		hint = render.Urgent(keys)
	}
	return strings.Split(p.reply.row(width)+"\n"+printer.Hang("  ", "  ", hint+render.Faint(" · Tab for a message")), "\n")
}
