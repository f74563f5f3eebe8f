package claude_test

import (
	"slices"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent/claude"
)

func TestAPlansWindowsAreReadPerModel(t *testing.T) {
	const reply = `{"type":"control_response","response":{"response":{"rate_limits_available":true,"rate_limits":{` +
		`"five_hour":{"utilization":36,"resets_at":"2027-01-31T18:00:00.000+01:00"},"seven_day":null,` +
		`"seven_day_opus":{"utilization":0,"resets_at":null},"seven_day_oauth_apps":{"utilization":99},` +
		`"model_scoped":[{"display_name":"Opus","utilization":0},{"display_name":"Fable","utilization":80}]}}}}`
	scripted := []string{"sh", "-c", "read -r _; echo '" + reply + "'; cat >/dev/null", "scripted"}
	got, err := claude.Provider{}.ReadCapacity(t.Context(), scripted, sandbox.New(t).Env)
	want := []protocol.Window{
		{ID: "5h", UsedPercent: 36, ResetsAt: protocol.At(time.Date(2027, 1, 31, 17, 0, 0, 0, time.UTC))},
		{ID: "7d-opus", Weekly: true, Model: "opus"},
		{ID: "7d-fable", UsedPercent: 80, Weekly: true, Model: "fable"},
	}
	if err != nil || !slices.Equal(got.Windows, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
