package rpc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	lsp "go.lsp.dev/protocol"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
)

// The commands of the lenses. Each takes one argument, a protocol.Target. The
// server carries them out, so they work in an editor that knows nothing of AutoDev.
const (
	commandStart   = "autodev.lens.start"
	commandConfirm = "autodev.lens.confirm"
)

func (s *session) lenses(_ context.Context, params lsp.CodeLensParams) ([]lsp.CodeLens, error) {
	lenses := []lsp.CodeLens{}
	doc, ok := s.document(params.TextDocument.URI)
	if !ok {
		return lenses, nil
	}
	target, err := codec{}.Marshal(protocol.Target{Root: doc.run.Project.Root})
	add := func(title, command string) {
		lenses = append(lenses, lsp.CodeLens{Command: lsp.Command{Title: title, Command: command, Arguments: []lsp.LSPAny{target}}})
	}
	offers, _ := setup.OffersFor(doc.run)
	if doc.name == offers.StartFrom {
		add("Start", commandStart)
	}
	if slices.Contains(offers.Unconfirmed, doc.name) {
		add("Confirm", commandConfirm)
	}
	return lenses, err
}

func (s *session) execute(ctx context.Context, params lsp.ExecuteCommandParams) (any, error) {
	carryOut, known := map[string]func(context.Context, *control.Run) (string, error){
		commandStart: s.startFromLens, commandConfirm: s.confirmFromLens,
	}[params.Command]
	var target protocol.Target
	if !known || len(params.Arguments) != 1 || (codec{}).Unmarshal(params.Arguments[0], &target) != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "the commands are %s and %s, each with one argument, {root}", commandStart, commandConfirm)
	}
	var outcome string
	run, err := s.open(target.Root)
	if err == nil {
		err = errors.Join(run.Authorize(), setup.RequireSaved(run, buffersOf(s.documentsOf(run))))
	}
	if err == nil {
		outcome, err = carryOut(ctx, run)
	}
	message := lsp.ShowMessageParams{Type: lsp.MessageTypeInfo, Message: outcome}
	if err != nil {
		message = lsp.ShowMessageParams{Type: lsp.MessageTypeError, Message: plain(err.Error())}
	}
	if message.Message == "" {
		return nil, nil
	}
	return nil, s.conn.Notify(ctx, lsp.MethodWindowShowMessage, message)
}

func (s *session) startFromLens(ctx context.Context, run *control.Run) (string, error) {
	plan, err := setup.Prepare(ctx, run, setup.Request{})
	switch {
	case err != nil:
		return "", err
	case plan.Kind == protocol.StartJoin:
		return "The run is already running.", nil
	case plan.Kind == protocol.StartFinished:
		return "The run has met this goal. Write another to start a new run.", nil
	case plan.Kind == protocol.StartConfirm:
		question := "Start the run?"
		if plan.Earlier != nil {
			question = "Archive the earlier run and start?"
		}
		if agreed, err := s.agree(ctx, question, *plan.Proposal, "Start"); !agreed {
			return "", err
		}
	}
	_, err = setup.Pursue(context.WithoutCancel(ctx), run, setup.Request{}, plan.Digest, nil)
	return "The run has started.", err
}

func (s *session) confirmFromLens(ctx context.Context, run *control.Run) (string, error) {
	proposal, err := setup.Propose(ctx, run)
	if err != nil || len(proposal.Edits) == 0 {
		return "Nothing has changed since you last confirmed.", err
	}
	proposal.Baseline = nil // confirming commits nothing
	question := "Confirm this?"
	if proposal.Earlier != nil {
		question = "Archive the earlier run and confirm this?"
	}
	if agreed, err := s.agree(ctx, question, proposal, "Confirm"); !agreed {
		return "", err
	}
	return "Confirmed.", setup.Confirm(ctx, run, proposal.Digest)
}

// agree is true only if the user presses the button.
func (s *session) agree(ctx context.Context, question string, proposal protocol.Proposal, button string) (bool, error) {
	var pressed lsp.MessageActionItem
	err := lsp.Call(ctx, s.conn, lsp.MethodWindowShowMessageRequest, lsp.ShowMessageRequestParams{
		Type: lsp.MessageTypeWarning, Message: plain(question + " " + summary(proposal)), Actions: []lsp.MessageActionItem{{Title: button}},
	}, &pressed)
	return err == nil && pressed.Title == button, err
}

// summary names every changed file and every program that a proposal would
// have run, since the user may have only one file before them.
func summary(proposal protocol.Proposal) string {
	var files, team, checks []string
	for _, edit := range proposal.Edits {
		files = append(files, edit.Path)
	}
	for _, p := range proposal.Team.Participants {
		team = append(team, fmt.Sprintf("%s (%s)", p.Name, strings.Join(append([]string{string(p.Provider)}, p.Command...), " ")))
	}
	config := proposal.Team.Config
	for _, check := range config.Checks {
		checks = append(checks, check.Run)
	}
	approved := config.GateAutoApprove
	if config.GateMode == protocol.GateModeAuto {
		approved = []string{"every gate that no pattern denies"}
	}
	sentences := []string{"Agents will edit files and run commands as you, unattended."}
	list := func(label string, items ...string) {
		if items = slices.DeleteFunc(items, func(item string) bool { return item == "" }); len(items) > 0 {
			sentences = append(sentences, label+": "+strings.Join(items, ", ")+".")
		}
	}
	list("New or changed", files...)
	list("Approved without asking", approved...)
	list("Team", team...)
	list("Checks", append(checks, proposal.HookNotice)...)
	list("Worktrees are set up by", config.LaneSetup)
	list("Alerts are sent by", config.NotifyCommand)
	if proposal.Baseline != nil {
		sentences = append(sentences, "Starting commits your uncommitted changes.")
	}
	return strings.Join(sentences, " ")
}

// plain breaks Markdown links, which VS Code makes clickable in a message, commands included.
func plain(text string) string { return strings.ReplaceAll(text, "](", "] (") }
