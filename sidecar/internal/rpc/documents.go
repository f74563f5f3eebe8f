package rpc

import (
	"context"
	"log/slog"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	lsp "go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
	"autodev/sidecar/internal/control/setup"
)

// document is a team's file that the editor has open.
type document struct {
	uri uri.URI
	run *control.Run
	// name is its path in .autodev/.
	name string
	text string
}

// watchedTeam keeps the diagnostics and lenses of one project's documents current.
type watchedTeam struct {
	stop func()
	// mu orders what is published, which the watch and the editor both cause.
	mu        sync.Mutex
	published map[uri.URI][]lsp.Diagnostic
	offers    setup.Offers
}

func (s *session) addDocuments() {
	inOrder(s, lsp.MethodTextDocumentDidOpen, s.didOpen)
	inOrder(s, lsp.MethodTextDocumentDidChange, s.didChange)
	inOrder(s, lsp.MethodTextDocumentDidClose, s.didClose)
	s.handlers[lsp.MethodTextDocumentCompletion] = handler{inOrder: true, answer: decoding(s.complete)}
	s.handlers[lsp.MethodTextDocumentCodeLens] = handler{answer: decoding(s.lenses)}
	s.handlers[lsp.MethodWorkspaceExecuteCommand] = handler{answer: decoding(s.execute)}
}

func (s *session) didOpen(params lsp.DidOpenTextDocumentParams) error {
	address := params.TextDocument.URI
	root, name, ok := setup.TeamFile(address.FsPath())
	if !ok || !address.IsFile() {
		return nil
	}
	run, err := s.open(root)
	if err != nil {
		return err
	}
	if resolved, _ := filepath.EvalSymlinks(root); resolved != run.Project.Root {
		return nil // a worktree's copy, which no run reads
	}
	if s.watchedTeams[run.Project.Root] == nil {
		team := &watchedTeam{published: map[uri.URI][]lsp.Diagnostic{}}
		team.stop = s.background(func(ctx context.Context) { s.watchTeam(ctx, run, team) })
		s.watchedTeams[run.Project.Root] = team
	}
	s.store(document{uri: address, run: run, name: name}, params.TextDocument.Text)
	return nil
}

func (s *session) didChange(params lsp.DidChangeTextDocumentParams) error {
	doc, ok := s.document(params.TextDocument.URI)
	for _, change := range params.ContentChanges {
		if whole, isWhole := change.(*lsp.TextDocumentContentChangeWholeDocument); ok && isWhole {
			s.store(doc, whole.Text)
		}
	}
	return nil
}

func (s *session) didClose(params lsp.DidCloseTextDocumentParams) error {
	doc, ok := s.document(params.TextDocument.URI)
	if !ok {
		return nil
	}
	s.mu.Lock()
	delete(s.documents, doc.uri.FsPath())
	s.mu.Unlock()
	team := s.watchedTeams[doc.run.Project.Root]
	s.review(doc.run, team)
	if len(s.documentsOf(doc.run)) == 0 {
		team.stop()
		delete(s.watchedTeams, doc.run.Project.Root)
	}
	return nil
}

func (s *session) store(doc document, text string) {
	doc.text = setup.AsRead(text)
	s.mu.Lock()
	s.documents[doc.uri.FsPath()] = doc
	s.mu.Unlock()
	s.review(doc.run, s.watchedTeams[doc.run.Project.Root])
}

func (s *session) document(address uri.URI) (document, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	doc, ok := s.documents[address.FsPath()]
	return doc, ok && address.IsFile()
}

func (s *session) documentsOf(run *control.Run) (docs []document) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, doc := range s.documents {
		if doc.run.Project.Root == run.Project.Root {
			docs = append(docs, doc)
		}
	}
	return docs
}

func buffersOf(docs []document) setup.Buffers {
	buffers := setup.Buffers{}
	for _, doc := range docs {
		buffers[doc.name] = doc.text
	}
	return buffers
}

func (s *session) watchTeam(ctx context.Context, run *control.Run, team *watchedTeam) {
	changes, err := follow.Own(run).Watch(ctx)
	for err == nil {
		err = changes.Next(ctx, s.review(run, team))
	}
	if ctx.Err() == nil {
		slog.Warn("diagnostics will not follow changes on disk", "error", err)
	}
}

// review publishes what has changed about a project's documents, and returns the view that it rests on.
func (s *session) review(run *control.Run, team *watchedTeam) protocol.RunView {
	team.mu.Lock()
	defer team.mu.Unlock()
	docs := s.documentsOf(run)
	offers, view := setup.OffersFor(run)
	faults := setup.Faults(run, view, buffersOf(docs))
	current := map[uri.URI][]lsp.Diagnostic{}
	for _, doc := range docs {
		current[doc.uri] = diagnostics(doc.text, faults[doc.name])
	}
	publish := func(address uri.URI, list []lsp.Diagnostic) {
		// A failure ends the connection.
		_ = s.conn.Notify(s.life, lsp.MethodTextDocumentPublishDiagnostics, lsp.PublishDiagnosticsParams{URI: address, Diagnostics: list})
	}
	for address := range team.published {
		if current[address] == nil {
			publish(address, []lsp.Diagnostic{})
		}
	}
	for address, list := range current {
		if !reflect.DeepEqual(list, team.published[address]) {
			publish(address, list)
		}
	}
	team.published = current

	if !reflect.DeepEqual(offers, team.offers) && s.refreshesLenses {
		// Apart, since the answer is read by the goroutine that may be calling this.
		s.tasks.Go(func() { _, _ = s.conn.Call(s.life, lsp.MethodWorkspaceCodeLensRefresh, nil, nil) })
	}
	team.offers = offers
	return view
}

// diagnostics underlines each fault from its place to the end of its line.
func diagnostics(text string, faults []setup.Fault) []lsp.Diagnostic {
	lines := strings.Split(text, "\n")
	list := []lsp.Diagnostic{}
	for _, fault := range faults {
		number := min(max(fault.Line, 1), len(lines)) - 1
		line := []rune(strings.TrimRightFunc(lines[number], unicode.IsSpace))
		start := min(max(fault.Column-1, 0), len(line))
		severity := lsp.DiagnosticSeverityError
		if fault.Doubtful {
			severity = lsp.DiagnosticSeverityWarning
		}
		list = append(list, lsp.Diagnostic{
			Range:    lsp.Range{Start: position(number, line[:start]), End: position(number, line)},
			Severity: severity, Source: lsp.NewOptional("autodev"), Message: lsp.String(fault.Message),
		})
	}
	return list
}

// position is the place after the characters that begin a line. The protocol counts them in UTF-16.
func position(line int, before []rune) lsp.Position {
	return lsp.Position{Line: uint32(line), Character: uint32(len(utf16.Encode(before)))}
}
