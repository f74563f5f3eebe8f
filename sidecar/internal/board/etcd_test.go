package board

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/internal/board/etcdtest"
)

func TestRestartAndCompactionLoseNothing(t *testing.T) {
	server := etcdtest.Start(t, etcdtest.Options{})
	m := newMachine(t, server.Settings)
	lease, err := m.board.(Etcd).Lease(t.Context(), "hosts/a", []byte("alive"), time.Minute)
	m.must(err)
	quiet, acts := m.watch("quiet"), m.watch("acts")
	<-quiet
	<-acts
	const writers = 4
	done := make(chan error)
	for writer := range writers {
		go func() { done <- appendAll(t.Context(), Log[string]{m.board, "acts"}, fmt.Sprint(writer)) }()
	}
	<-acts
	server.Restart()
	for range writers {
		m.must(<-done)
	}
	// The quiet watch will ask for history that is gone.
	server.Compact()
	server.Restart()
	m.swap("quiet/k", "", "new")
	m.await(quiet, "quiet/k", "new")
	m.swap("quiet/k", "new", "newer")
	m.await(quiet, "quiet/k", "newer")
	m.holdsEveryAppend("acts", writers)
	m.equal(m.get("hosts/a"), "alive")
	select {
	case <-lease.Lost():
		t.Error("the lease was lost")
	default:
	}
}

func TestAHolderThatIsCutOffLearnsThatItsLeaseIsLost(t *testing.T) {
	server := etcdtest.Start(t, etcdtest.Options{})
	m := newMachine(t, server.Settings)
	lease, err := m.board.(Etcd).Lease(t.Context(), "hosts/a", []byte("alive"), 3*time.Second)
	m.must(err)
	server.Stop()
	select {
	case <-lease.Lost():
	case <-time.After(hang.Wait):
		t.Fatal("it was not told")
	}
	_, err = Dial(t.Context(), server.Settings)
	m.equal(strings.Contains(fmt.Sprint(err), "connection refused"), true)
}

func TestBothEndsMustProveWhoTheyAre(t *testing.T) {
	good := etcdtest.Start(t, etcdtest.Options{TLS: true}).Settings
	stranger := etcdtest.Certificates(t, "127.0.0.1")
	for want, settings := range map[string]protocol.BoardSettings{
		"unknown authority":  {Endpoints: good.Endpoints, CA: stranger.CA, Cert: good.Cert, Key: good.Key},
		"the certificates":   {Endpoints: good.Endpoints, CA: good.CA, Cert: stranger.Cert, Key: stranger.Key},
		"--client-cert-auth": etcdtest.Start(t, etcdtest.Options{TLS: true, AnyClient: true}).Settings,
	} {
		if _, err := Dial(t.Context(), settings); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Nothing here connects.
func TestABoardOffLoopbackNeedsMutualTLS(t *testing.T) {
	for endpoint, want := range map[string]string{
		"http://127.0.0.1:2379":         "<nil>",
		"http://[::1]:2379":             "<nil>",
		"http://LocalHost:2379":         "<nil>",
		"http://board.invalid:2379":     "not on loopback",
		"http://localhost.invalid:2379": "not on loopback",
		"http://:2379":                  "not on loopback",
		"https://board.invalid:2379":    "needs mutual TLS",
		"board.invalid:2379":            "not an address",
	} {
		_, err := needsTLS(protocol.BoardSettings{Endpoints: []string{"http://127.0.0.1:2379", endpoint}})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", endpoint, err, want)
		}
	}
}
