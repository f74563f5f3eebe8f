package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"
)

func TestOnlyALongWaitIsShownAndItLeavesNoTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shownOver := func(wait time.Duration) string {
			var out strings.Builder
			stop := spin(&out, "Starting")
			time.Sleep(wait)
			stop()
			return out.String()
		}
		if shown := shownOver(busyPatience / 2); shown != "" {
			t.Errorf("a short wait showed %q", shown)
		}
		if shown := shownOver(2500 * time.Millisecond); !strings.HasSuffix(shown, " Starting 2s\r"+ansi.EraseLineRight) {
			t.Errorf("a long wait showed %q", shown)
		}
	})
}
