// Package prompt words what agents are told. The words live in templates/; this
// package has no disk or clock, so the same facts always give the same bytes.
package prompt

import (
	"embed"
	"io/fs"
	"strings"
	"sync"
	"text/template"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

//go:embed templates/*.md
var templateFiles embed.FS

// Templates renders prompts.
type Templates struct{ parsed *template.Template }

// Load parses the templates that are built in, once for all the engines of a process.
var Load = sync.OnceValue(func() Templates { return Parse(templateFiles) })

// Parse reads templates/*.md, for those who word prompts of their own.
func Parse(files fs.FS) Templates {
	functions := template.FuncMap{
		"code": code, "count": words.Count, "flat": flat, "header": header, "line": words.Line,
		"indent": words.Indent, "message": message, "path": path, "quote": words.Quote,
		"previous": func(seq int64) int64 { return seq - 1 },
	}
	return Templates{template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/*.md"))}
}

// Render fills in the named template.
func (t Templates) Render(name string, facts any) string {
	var text strings.Builder
	if err := t.parsed.ExecuteTemplate(&text, name, facts); err != nil {
		panic(err) // only a mistake in a template, which its golden test shows
	}
	return strings.TrimSpace(text.String()) + "\n"
}

// Brief is what a participant is told in every turn, byte for byte, so that providers can cache it.
func (t Templates) Brief(team protocol.Team, self protocol.Participant, memory string) string {
	self.Role = strings.TrimSpace(self.Role)
	return t.Render("brief.md", struct {
		Team   protocol.Team
		Self   protocol.Participant
		Memory string
	}{team, self, memory})
}

// Sandbox follows the brief of an agent that is confined.
func (t Templates) Sandbox(writes bool) string { return t.Render("sandbox.md", writes) }

// Copy is what an agent in a scratch copy is told of it.
type Copy struct {
	// Independent is true of one that has no seat on the thread, and so no gates.
	Independent, Confined, Browser bool
}

// Copy follows the brief of an agent that does not write.
func (t Templates) Copy(facts Copy) string { return t.Render("copy.md", facts) }
