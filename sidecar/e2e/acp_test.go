package e2e

import (
	"testing"

	"autodev/sidecar/internal/agent/agenttest"
)

func TestInitBuildsATeamOnGeminiAndOpencode(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	box.AddGemini("")
	box.AddOpencode("")
	const script = "autodev init >/dev/null && cd .autodev/participants && grep -h provider: builder.md reviewer.md"
	if team := agenttest.Shell(t, box, agenttest.NewRepo(t, box), script); team != "provider: gemini\nprovider: opencode\n" {
		t.Errorf("the team is:\n%s", team)
	}
}
