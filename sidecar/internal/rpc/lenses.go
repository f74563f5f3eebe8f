package rpc

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	lsp "go.lsp.dev/protocol"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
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
	target, err := lsp.Marshal(protocol.Target{Root: doc.run.Project.Root})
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
	if !known || len(params.Arguments) != 1 || lsp.Unmarshal(params.Arguments[0], &target) != nil {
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
	if err != nil {
		return "", err
	}
	request := setup.Request{NoSandbox: ifSaid(plan.Proposal != nil && plan.Proposal.Confinement.Unanswered)}
	if plan.Kind != protocol.StartReady {
		if agreed, instead, err := s.agree(ctx, view.Start(plan, protocol.PrepareParams{})); !agreed {
			return instead, err
		}
	}
	result, err := pursue(context.WithoutCancel(ctx), run, request, plan.Digest)
	return summary(protocol.Screen{Question: "The run has started.", Sections: view.Kept(result.Archived)}), err
}

func (s *session) confirmFromLens(ctx context.Context, run *control.Run) (string, error) {
	proposal, err := setup.Propose(ctx, run)
	if err != nil {
		return "", err
	}
	proposal.Baseline = nil // confirming commits nothing
	screen := view.Confirm(proposal)
	if agreed, instead, err := s.agree(ctx, screen); !agreed {
		return instead, err
	}
	archived, err := setup.Confirm(ctx, run, proposal.Digest, ifSaid(proposal.Confinement.Unanswered))
	return summary(protocol.Screen{Question: screen.Accept.Done, Sections: view.Kept(&archived)}), err
}

// agree is true only if the user presses the button. A screen that has none is returned as text to show instead.
func (s *session) agree(ctx context.Context, screen protocol.Screen) (agreed bool, instead string, err error) {
	if screen.Accept == nil {
		return false, summary(screen), nil
	}
	var pressed lsp.MessageActionItem
	err = lsp.Call(ctx, s.conn, lsp.MethodWindowShowMessageRequest, lsp.ShowMessageRequestParams{
		Type: lsp.MessageTypeWarning, Message: summary(screen), Actions: []lsp.MessageActionItem{{Title: screen.Accept.Label}},
	}, &pressed)
	return err == nil && pressed.Title == screen.Accept.Label, "", err
}

// summary is a screen as one paragraph, which is all that an editor's message can hold.
// Of a diff or a list of files it has the title, and of a folded section the first line.
func summary(screen protocol.Screen) string {
	parts := []string{screen.Question}
	for _, section := range screen.Sections {
		var texts []string
		for _, line := range slices.Concat(section.Lines, section.Notes) {
			texts = append(texts, line.Text)
		}
		if section.Diff {
			texts = nil
		} else if section.Fold > 0 && len(texts) > 0 {
			texts = []string{words.Line(texts[0])}
		}
		parts = append(parts, strings.Trim(section.Title+": "+strings.Join(texts, "; "), ": "))
	}
	return plain(words.OnOneLine(view.Dotted(parts...)))
}

// plain breaks Markdown links, which VS Code makes clickable in a message, commands included.
func plain(text string) string { return strings.ReplaceAll(text, "](", "] (") }
