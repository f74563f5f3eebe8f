package brief_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/swarm/brief"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestWhatASwarmsAgentsAreToldChangesOnlyOnPurpose(t *testing.T) {
	team := protocol.Team{Goal: "Add CSV export.\nKeep the API.", Config: protocol.DefaultConfig()}
	team.Config.Checks, team.Config.Repos = []protocol.Check{{Name: "tests", Run: "go test ./..."}}, []string{"../client"}
	task := protocol.Task{ID: "writer", Brief: "Write csv.Write.", Criteria: []string{"Commas are quoted.", "No rows give only the header."}}
	record := protocol.LeadView{
		Revision: 1,
		Lanes: []protocol.LaneView{
			{Task: "types", State: protocol.TaskMerged}, {Task: "writer", State: protocol.TaskDone},
			{Task: "flag", State: protocol.TaskWaiting, Detail: "for writer"},
		},
		Asks: []protocol.OpenAsk{{ID: "a1", From: "docs", Letter: protocol.Letter{To: protocol.Lead, Text: "Which delimiter?"}}},
	}
	briefs := brief.Load()
	for name, got := range map[string]string{
		"lead":         briefs.Lead(team, protocol.Participant{Name: "planner", Role: "Hold the bar.\n"}, "`.autodev/memory.md`", 2),
		"lead-first":   briefs.LeadNews(protocol.LeadView{}),
		"lead-news":    briefs.LeadNews(record),
		"lane":         briefs.Lane(team, protocol.Participant{Name: "builder", Role: "Build well."}, "`/project/.autodev/memory.md`", task),
		"lane-news":    briefs.LaneNews("plan ready\n1. Quote fields."),
		"audit-news":   briefs.AuditNews([]brief.Landed{{Task: "sdk", Dir: "/client", Commit: "abc123"}}),
		"review-brief": briefs.ReviewBrief(team, task),
		"review": briefs.Review(brief.Evidence{
			Base: "abc123", Paths: []string{".autodev/memory.md", "csv.go", "odd\nname"}, Second: true,
		}),
	} {
		path := filepath.Join("testdata", name+".golden")
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(path)
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s differs (-want +got); if that is meant, run with -update:\n%s", path, diff)
		}
	}
}
