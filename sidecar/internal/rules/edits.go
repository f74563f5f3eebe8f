package rules

import "autodev/shared/protocol"

// Edits tell the agents' changes from the user's, in a repository with a commit hook.
type Edits struct {
	Spans []protocol.Span `json:"spans,omitzero"`
	// Judged is where the last span ended when the checks last passed.
	Judged string `json:"judged,omitzero"`
}

// add joins a span to the last, unless someone else changed the files between them.
func (e *Edits) add(span protocol.Span) {
	if n := len(e.Spans); n > 0 && (e.Spans[n-1].To == "" || e.Spans[n-1].To == span.From) {
		span.From, e.Spans = e.Spans[n-1].From, e.Spans[:n-1]
	}
	if span.From != span.To {
		e.Spans = append(e.Spans, span)
	}
}

func (e *Edits) pass(tree string) {
	e.add(protocol.Span{From: tree, To: tree}) // a crash may have left the last one open
	if n := len(e.Spans); n > 0 {
		e.Judged = e.Spans[n-1].To
	}
}

// AwaitsHook reports whether agents have changed files that the hook has yet to pass.
// Until it has, AutoDev does not commit them.
func (s *State) AwaitsHook(config protocol.Config) bool {
	spans := s.Edits.Spans
	return config.CommitHooks && len(spans) > 0 && (s.Edits.Judged == "" || spans[len(spans)-1].To != s.Edits.Judged)
}
