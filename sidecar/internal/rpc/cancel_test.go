package rpc

import (
	"testing"
	"time"

	lsp "go.lsp.dev/protocol"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger/ledgertest"
	"autodev/sidecar/internal/rpc/rpctest"
)

// giveUp makes a request, and once it is waiting cancels it or hangs up.
func (f *fixture) giveUp(hangUp bool, method string, params any, awaitWaiting func()) {
	f.t.Helper()
	id, err := f.Conn.Call(f.t.Context(), string(protocol.MethodInfo), nil, nil)
	f.Must(err)
	last, _ := id.Number()
	answered := make(chan error)
	go func() { answered <- f.Request(method, params, nil) }()
	awaitWaiting()
	if hangUp {
		f.Must(f.input.Close())
		f.Must(f.served())
		<-answered
		return
	}
	f.Notify("$/cancelRequest", map[string]any{"id": last + 1})
	if failed, _ := refusal(f.t, <-answered); failed.Code != lsp.CodeRequestCancelled {
		f.t.Errorf("got %d %q", failed.Code, failed.Message)
	}
}

func (f *fixture) inbox() journal.Inbox { return f.run.Inbox() }

func (f *fixture) lastRequest() protocol.RequestKind {
	requests, _, err := f.inbox().List()
	if f.Must(err); len(requests) == 0 {
		return ""
	}
	return requests[len(requests)-1].Kind
}

func TestARestoreThatIsGivenUpWithdrawsItsOwnPause(t *testing.T) {
	for name, c := range map[string]struct {
		hangUp, userPauses bool
		want               protocol.RequestKind
	}{
		"cancelled":                  {want: protocol.RequestResume},
		"hung up":                    {hangUp: true, want: protocol.RequestResume},
		"paused by the user as well": {userPauses: true, want: protocol.RequestPause},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.writeTeam()
			f.store(begin("run"))
			ledgertest.PlayDaemon(t, f.run)
			f.giveUp(c.hangUp, string(protocol.MethodRestore), protocol.RestoreParams{Digest: "seen"}, func() {
				for deadline := time.Now().Add(hang.Wait); f.lastRequest() != protocol.RequestPause; time.Sleep(time.Millisecond) {
					if time.Now().After(deadline) {
						t.Fatal("the restore asked for no pause")
					}
				}
				if c.userPauses {
					rpctest.Call(f.Client, protocol.MethodPause, protocol.Target{})
				}
			})
			if got := f.lastRequest(); got != c.want {
				t.Errorf("the last request is a %s, want a %s", got, c.want)
			}
		})
	}
}

func TestAStartThatIsGivenUpStartsNothing(t *testing.T) {
	for _, hangUp := range []bool{false, true} {
		f := newFixture(t)
		f.writeTeam()
		f.confirm()
		f.provider.hanging = make(chan struct{}, 100)
		f.giveUp(hangUp, string(protocol.MethodStart), nil, func() { <-f.provider.hanging })
		if got := f.lastRequest(); got != "" {
			t.Errorf("a %s was stored", got)
		}
	}
}
