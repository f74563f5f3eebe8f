package rpc

import (
	"context"
	"strings"
	"unicode/utf16"

	lsp "go.lsp.dev/protocol"

	"autodev/sidecar/internal/control/setup"
)

func (s *session) complete(_ context.Context, params lsp.CompletionParams) ([]lsp.CompletionItem, error) {
	items := []lsp.CompletionItem{}
	doc, ok := s.document(params.TextDocument.URI)
	if !ok {
		return items, nil
	}
	completion := setup.Complete(doc.run, doc.name, doc.text, offsetOf(doc.text, params.Position))
	replaces := lsp.Range{Start: positionOf(doc.text, completion.Start), End: positionOf(doc.text, completion.End)}
	for _, suggestion := range completion.Suggestions {
		item := lsp.CompletionItem{
			Label: suggestion.Label, Kind: lsp.CompletionItemKindValue, FilterText: lsp.NewOptional(suggestion.Text),
			TextEdit: &lsp.TextEdit{Range: replaces, NewText: suggestion.Text},
		}
		if suggestion.IsKey {
			item.Kind = lsp.CompletionItemKindProperty
		}
		if suggestion.About != "" {
			item.Documentation = &lsp.MarkupContent{Kind: lsp.MarkupKindMarkdown, Value: suggestion.About}
		}
		items = append(items, item)
	}
	return items, nil
}

// offsetOf takes a position past the end of its line, or of the text, to that end.
func offsetOf(text string, at lsp.Position) int {
	rest := text
	for range at.Line {
		var found bool
		if _, rest, found = strings.Cut(rest, "\n"); !found {
			return len(text)
		}
	}
	units := 0
	for i, char := range rest {
		if char == '\n' || units >= int(at.Character) {
			return len(text) - len(rest) + i
		}
		units += utf16.RuneLen(char)
	}
	return len(text)
}

func positionOf(text string, offset int) lsp.Position {
	before := text[:offset]
	return position(strings.Count(before, "\n"), []rune(before[strings.LastIndexByte(before, '\n')+1:]))
}
