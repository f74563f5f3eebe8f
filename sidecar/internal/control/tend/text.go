package tend

import (
	"context"
	"embed"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

//go:embed templates
var templates embed.FS

// render fills one of the templates. They are all tested, so none fails.
func render(name string, data any) string {
	var text strings.Builder
	parsed := template.Must(template.New(name).Funcs(template.FuncMap{
		"quote": words.Quote, "inert": forge.Inert,
		"flat": words.Flat,
		"cut":  func(limit int, text string) string { return words.Cut(text, limit) },
		"tail": func(limit int, text string) string { return strings.ToValidUTF8(text[max(len(text)-limit, 0):], "") },
		"list": func(paths []string) string { return words.Cut(words.Exact(strings.Join(paths, "\n")), 4000) },
	}).ParseFS(templates, "templates/"+name))
	if err := parsed.Execute(&text, data); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}

// roundFacts is all that round.md reads.
type roundFacts struct {
	Head, Merged string
	Conflicts    []string
	Failures     []failedCheck
	Notes        []forge.Note
}

type failedCheck struct{ Name, Log string }

const (
	// Forges refuse a text of more than 65,536 characters.
	summaryChars     = 10_000
	descriptionChars = 60_000
	signature        = "_Written by coding agents, and posted by AutoDev._"
)

func replyText(answer, summary string) string {
	return answer + "\n\n" + forge.Inert(words.Cut(summary, summaryChars)) + "\n\n" + signature
}

// description is a pull request's.
type description struct {
	// Template is the repository's. Under is the address of the pull request that this one is stacked on.
	Template, Summary, Issue, Under string
	Criteria                        []protocol.Criterion
	Checks                          []protocol.CheckResult
}

// Unproved makes the pull request a draft.
func (d description) Unproved() bool {
	return slices.ContainsFunc(d.Criteria, func(c protocol.Criterion) bool { return c.State == protocol.CriterionUnproved })
}

var (
	summaryHeading  = text.Pattern(`(?im)^#{1,6} .*\b(summary|description|what|changes?|overview)\b.*$`)
	evidenceHeading = text.Pattern(`(?im)^#{1,6} .*\b(test|verif|validat|evidence).*$`)
)

// String puts each part under the template's heading for it, if it has one. It ticks no box, as those are a person's word.
func (d description) String() string {
	summary, evidence := forge.Inert(words.Cut(d.Summary, summaryChars)), render("evidence.md", d)
	var lead, rest string
	if d.Issue != "" {
		lead = "Closes " + d.Issue + ".\n\n"
	}
	if d.Under != "" {
		lead += "This builds on " + d.Under + ", which is to be merged first.\n\n"
	}
	body := strings.ReplaceAll(d.Template, "\r\n", "\n")
	forSummary, forEvidence := summaryHeading().FindStringIndex(body), evidenceHeading().FindStringIndex(body)
	after := map[int]string{}
	if forEvidence != nil {
		after[forEvidence[1]] = "\n\n" + evidence + "\n"
	} else {
		rest = "\n\n## Evidence\n\n" + evidence
	}
	if forSummary != nil && after[forSummary[1]] == "" {
		after[forSummary[1]] = "\n\n" + summary + "\n"
	} else {
		lead += summary + "\n\n"
	}
	for _, at := range slices.Backward(slices.Sorted(maps.Keys(after))) {
		body = body[:at] + after[at] + body[at:]
	}
	return words.Cut(strings.TrimSpace(lead+body)+rest, descriptionChars) + "\n\n" + signature
}

// template is the base's own, so that nothing of the team's is posted as it is. It is empty if there is none.
func (s *step) template(ctx context.Context) string {
	for _, folder := range []string{".github/", "./", "docs/"} {
		files, _ := s.git.List(ctx, "ls-tree", "-z", "--name-only", s.order.Base, "--", folder) // A description can do without.
		for _, file := range files {
			if name := strings.ToLower(path.Base(file)); name == "pull_request_template.md" || name == "pull_request_template.txt" {
				text, _ := s.git.Run(ctx, "cat-file", "blob", s.order.Base+":"+file)
				return text
			}
		}
	}
	return ""
}
