package render

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
)

func TestLanesNameHostsOnlyIfThereAreSeveralAndNoneRunsInAStoppedRun(t *testing.T) {
	lanes := []protocol.LaneView{
		{Task: "api", State: protocol.TaskRunning, Host: "laptop", Capacity: "capacity=ok 64% @a", Brief: "Add\n\x1b[2Jit."},
		{Task: "readme", State: protocol.TaskMerged, Host: "laptop", Account: "b", Brief: "Tell."},
	}
	table := func(isLive bool) string { return ansi.Strip(strings.Join(Lanes(lanes, isLive), "\n")) }
	want := "api     ● running  capacity=ok 64% @a  Add it.\nreadme  ✓ merged                       @b · Tell."
	if got := table(true); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	lanes[1].Host = "server"
	if got := table(false); !strings.Contains(got, "○ stopped  capacity=ok 64% @a  laptop") {
		t.Errorf("got\n%s", got)
	}
}
