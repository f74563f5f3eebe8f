package ledger_test

import (
	"os"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
)

// A user may mend a log by hand, so the records need not be ones that a daemon would write.
func FuzzAnyLogsAreRefusedOrHaveANextStep(f *testing.F) {
	f.Add(`{"seq":1,"from":"a","kind":"done"}`+"\n"+`{"seq":2,"from":"audit","kind":"say"}`,
		`{"after":0,"launch":{"name":"a"}}`+"\n"+`{"after":1,"turnEnd":{"outcome":"posted"}}`)
	f.Add(`{"seq":1,"from":"a","kind":"wait"}`, `{"after":0,"agent":{"pid":1}}`+"\n"+`{"after":0,"turnEnd":{}}`)
	f.Add(`{"seq":1,"from":"a","kind":"gate"}`, `{"after":1,"checks":{}}`+"\n"+`{"after":1,"status":{"status":"gated"}}`)
	f.Add(`{"seq":1,"from":"user","kind":"say","verdict":{},"gate":{},"notice":{}}`, `{"after":0,"begin":{},"rebase":{}}`)
	team := protocol.Team{Config: protocol.DefaultConfig(), Participants: []protocol.Participant{{Name: "a"}, {Name: "b"}}}
	undecided := func(string, string) (bool, string, bool) { return false, "", false }
	f.Fuzz(func(t *testing.T, thread, journal string) {
		p := newProject(t)
		must(t, os.Mkdir(p.Dir, 0o700))
		write(t, p.ThreadPath(), []byte(thread+"\n"))
		write(t, p.JournalPath(), []byte(journal+"\n"))
		if state, err := ledger.Read(p); err == nil && state.Next(team, undecided, time.Time{}) == nil {
			t.Error("the run has no next step")
		}
	})
}
