// Package prompt words what agents are told. The words live in templates/; this
// package has no disk or clock, so the same facts always give the same bytes.
package prompt

import (
	"embed"
	"io/fs"
	"strings"
	"sync"
	"text/template"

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
		"code": words.Code, "count": words.Count, "flat": flat, "header": header, "line": words.Line,
		"indent": words.Indent, "path": path, "quote": words.Quote,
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
