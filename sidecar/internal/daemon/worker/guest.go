package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/settings"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// refusal is why a swarm is not this machine's to serve, which only a change of settings can alter.
type refusal string

func (r refusal) Error() string { return string(r) }

// runID becomes a folder's name and a ref's.
var runID = text.Pattern(`^[0-9a-z][0-9a-z-]{0,63}$`)

// serve takes part in one swarm, and says why that ended.
func (s *serving) serve(ctx context.Context, listing place.Listing, repos []string) (reason string, err error) {
	if !runID().MatchString(listing.Run) {
		return "", refusal("Its id is not one that AutoDev gives.")
	}
	if listing.Origin == s.name {
		return "", refusal(fmt.Sprintf(`It was begun on %s, which is this machine's name; if that is another, set "machine" in %s.`, s.name, settings.Path(s.Home)))
	}
	clone, dir, err := s.checkOut(ctx, listing, repos)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Join(dir, project.Folder), 0o700); err != nil {
		return "", err
	}
	p, err := project.Find(dir, s.Home)
	if err != nil {
		return "", err
	}
	if err := journal.Store(s.guestPath(listing.Run), guest{listing.Project, clone, p.Root, p.Dir}); err != nil {
		return "", err
	}
	run := runs.Current(p)
	l, err := ledger.Open(run)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	if err := s.join(ctx, run, l, listing.Run, clone); err != nil {
		return "", err
	}
	s.tell(protocol.WorkerNews{Kind: protocol.WorkerJoined, Run: listing.Run, Project: listing.Project, Dir: p.Root, Text: "It was begun on " + listing.Origin + "."})
	if err = s.Host(ctx, run, l); ctx.Err() == nil || !l.State.Status.Active() {
		return l.State.Reason, err
	}
	return "Its work here goes on elsewhere.", l.HaltDead(rules.Stopped())
}

// checkOut finds the allowed clone whose remote has the run. Only someone who may push there can have put it there.
func (s *serving) checkOut(ctx context.Context, listing place.Listing, repos []string) (clone, dir string, err error) {
	var faults error
	for _, clone := range repos {
		clone = project.ExpandHome(clone)
		dir, err := forge.Guest(ctx, clone, listing.Run, listing.Folder, project.GuestPath(s.Home, listing.Run))
		if err != nil {
			faults = errors.Join(faults, fmt.Errorf("%s: %w", clone, err))
		} else if dir != "" {
			return clone, dir, nil
		}
	}
	if faults != nil {
		return "", "", faults
	}
	return "", "", refusal("Its repository is not allowed here; to allow it, run `autodev worker allow` in a clone of it.")
}

// join makes the checkout a project like any other, with the run's id and the team that its user confirmed.
func (s *serving) join(ctx context.Context, run runs.Run, l *ledger.Ledger, id, clone string) error {
	files, _, err := place.Place{Board: s.board, Run: id}.Confirmed(ctx)
	if err != nil {
		return err
	}
	team, err := project.Parse(files)
	if err != nil {
		return fmt.Errorf("its team cannot be read; do both machines have the same version of AutoDev? %w", err)
	}
	offered, err := capacity.Machine{Home: s.Home, Env: s.Env}.Offered()
	if err != nil {
		return err
	}
	if len(capacity.Reseat(team, offered).Participants) == 0 {
		return refusal(fmt.Sprintf(`It may use none of this machine's accounts; add one, such as %q, to "pool" in its .autodev/config.json.`, offered[0].Name))
	}
	allowed, err := project.Find(clone, s.Home)
	if err != nil {
		return err
	}
	if c := (workspace.Shell{Run: runs.Current(allowed), Env: s.Env}).Confinement(nil); c.Unanswered {
		return fmt.Errorf("%w; %s, or run `autodev worker allow --no-sandbox` in %s", sandbox.ErrUnavailable, c.Fix, clone)
	}
	if err := errors.Join(run.FollowSandbox(allowed), run.Confirm(files), run.ChooseSwarm(new(true)), run.Share(id, runs.Sharing{Clone: clone})); err != nil || l.State.Started() {
		return err
	}
	checkout, err := repo.Open(ctx, run.Project.Root, workspace.RepoOptions(run, team.Config))
	if err != nil {
		return err
	}
	defer checkout.Close()
	base, err := checkout.Snapshot(ctx)
	if err != nil {
		return err
	}
	return l.Record(protocol.Entry{Begin: &protocol.Begin{Run: id, Goal: words.Digest(team.Goal), Base: base}})
}
