// Package brief words what a swarm's agents are told. The words live in
// templates/; this package has no disk or clock.
package brief

import (
	"embed"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/prompt"
)

//go:embed templates/*.md
var templateFiles embed.FS

// The bounds on what one prompt lists.
const (
	maxLanes = 60
	maxPaths = 100
)

// memoryPath holds the team's reasoning, which a review is not shown.
const memoryPath = ".autodev/memory.md"

// Templates renders briefs and prompts.
type Templates struct{ templates prompt.Templates }

// Load parses the templates that are built in.
func Load() Templates { return Templates{prompt.Parse(templateFiles)} }

type briefFacts struct {
	Team   protocol.Team
	Self   protocol.Participant
	Memory string
	Epoch  int
	Task   protocol.Task
}

// Lead is what the lead is told in every turn. It names the epoch, so each has a session of its own.
func (t Templates) Lead(team protocol.Team, self protocol.Participant, memory string, epoch int) string {
	self.Role = strings.TrimSpace(self.Role)
	return t.templates.Render("lead.md", briefFacts{Team: team, Self: self, Memory: memory, Epoch: epoch})
}

// Lane is what a task's executor is told in every turn.
func (t Templates) Lane(team protocol.Team, self protocol.Participant, memory string, task protocol.Task) string {
	self.Role = strings.TrimSpace(self.Role)
	return t.templates.Render("lane.md", briefFacts{Team: team, Self: self, Memory: memory, Task: task})
}

// LeadNews is where the plan stands.
func (t Templates) LeadNews(record protocol.LeadView) string {
	all := len(record.Lanes)
	record.Lanes = slices.DeleteFunc(slices.Clone(record.Lanes), func(lane protocol.LaneView) bool {
		return lane.State == protocol.TaskMerged || lane.State == protocol.TaskDropped
	})
	open := len(record.Lanes)
	record.Lanes = record.Lanes[:min(open, maxLanes)]
	return t.templates.Render("lead-news.md", struct {
		protocol.LeadView
		Closed, More int
	}{record, all - open, open - len(record.Lanes)})
}

// LaneNews gives a fresh session the plan that the lane reported, if there is one.
func (t Templates) LaneNews(plan string) string {
	if plan == "" {
		return ""
	}
	return "\n" + t.templates.Render("lane-news.md", plan)
}

// Landed is a task that has merged in another repository than the project's.
type Landed struct{ Task, Dir, Commit string }

// AuditNews follows the evidence of the run's audit. It is empty if nothing has landed elsewhere.
func (t Templates) AuditNews(landed []Landed) string {
	if len(landed) == 0 {
		return ""
	}
	return "\n" + t.templates.Render("audit-news.md", landed)
}

// ReviewBrief tells a reviewer its job.
func (t Templates) ReviewBrief(team protocol.Team, task protocol.Task) string {
	return t.templates.Render("review-brief.md", briefFacts{Team: team, Task: task})
}

// Evidence is what a review is given beside the task.
type Evidence struct {
	// Base is the target's commit, which the task was merged with.
	Base  string
	Paths []string
	// Second marks the review that secondReviewPaths calls for.
	Second bool
}

// Review lays out the evidence.
func (t Templates) Review(evidence Evidence) string {
	evidence.Paths = slices.DeleteFunc(slices.Clone(evidence.Paths), func(path string) bool { return path == memoryPath })
	more := max(len(evidence.Paths)-maxPaths, 0)
	evidence.Paths = evidence.Paths[:len(evidence.Paths)-more]
	return t.templates.Render("review.md", struct {
		Evidence
		More   int
		Memory string
	}{evidence, more, memoryPath})
}
