package place

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/etcdtest"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/settings"
	"autodev/sidecar/internal/runs"
)

func TestAnActThatAWorkerSendsDuringTheCopyIsWithdrawnToo(t *testing.T) {
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	ctx, run := t.Context(), runs.Current(project.Project{Dir: filepath.Join(t.TempDir(), "shop")})
	machine, _ := json.Marshal(map[string]any{"board": etcdtest.Start(t, etcdtest.Options{}).Settings})
	must(os.WriteFile(settings.Path(run.Project.Home()), machine, 0o600))
	shared, err := Open(ctx, run, "run")
	must(err)
	defer shared.Board.Close()
	_, err = shared.Relist(ctx, func(l *Listing) { l.Run = "run" })
	must(err)
	guarded := shared.Board.(board.Etcd)
	guarded.Guard = listingKey("run")
	worker := Place{guarded, "run"}
	send := func(n int64) error {
		_, err := worker.Acts().Append(ctx, n, protocol.Act{Seq: n})
		return err
	}

	own := Own(run, "run")
	must(errors.Join(send(1), shared.copyTo(ctx, own), send(2), Withdraw(ctx, run, "run", "laptop", protocol.StatusChange{})))
	var last int64
	must(own.Acts().After(ctx, 0, func(_ int64, act protocol.Act) error {
		last = act.Seq
		return nil
	}))
	if late := send(3); last != 2 || !errors.Is(late, board.ErrGone) {
		t.Errorf("this machine has %d acts, and one more got %v", last, late)
	}
}
