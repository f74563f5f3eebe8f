package engine

import (
	"context"
	"path/filepath"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/workspace"
)

// The purposes that a run has scratch copies for. Each copy has one use at a time.
const (
	// forJudging is where a judge works, and where checks run on other files than the checkout's.
	forJudging = "judge"
	// forProving is the only one that ever holds a proof.
	forProving = "proof"
)

// dated is files, and the time at which the checkout had them.
type dated struct {
	files protocol.Snapshot
	at    time.Time
}

// scratchCopy is a copy of the checkout with these files and its dependencies, and nothing that an earlier use left.
// Which files are ignored is known from the last snapshot.
func (e *engine) scratchCopy(purpose string, files protocol.Snapshot) check.Place {
	kept, setup := e.copyOf(purpose, files), e.setup(purpose+"-setup")
	if kept.Withheld { // The set-up runs the team's code, which could print what earlier proofs left in the caches.
		setup = check.Setup(e.team.Config, e.shell(nil), filepath.Join(e.Run.ProofsDir(), e.Run.Name()+"-setup.log"))
	}
	return func(ctx context.Context) (string, func(), error) {
		scratch, err := kept.Make(ctx, setup)
		return scratch.Dir, kept.Release, err
	}
}

func (e *engine) copyOf(purpose string, files protocol.Snapshot) workspace.Copy {
	c := workspace.Copy{Of: e.job.Workspace.Dir, Files: files, Withheld: purpose == forProving, Repo: e.repo}
	switch files {
	case e.lastBase.files:
		c.Since = e.lastBase.at
	case e.state.Begin.Base:
		c.Since = e.state.Began.Time
	}
	if c.Withheld && !c.Since.IsZero() { // Proofs go back and forth, and one copy would be set up again each time.
		purpose += "-base"
	}
	c.Path = e.Run.CopyPath(purpose)
	return c
}
