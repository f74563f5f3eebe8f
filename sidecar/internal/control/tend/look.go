package tend

import (
	"context"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
)

// look finds the facts. It asks the forge only for those that can bear on the next move.
func (s *step) look(ctx context.Context, t tending) (f facts, err error) {
	if s.state, err = ledger.Read(s.run.Run); err != nil {
		return f, err
	}
	f = facts{now: time.Now(), config: s.team.Config, done: s.state.AcceptedDone(), news: s.state.Pull.News, tip: t.Head}
	if t.Number == 0 && t.Pushing == nil && (f.done == 0 || f.done == t.Refused) || t.expired(f.now) {
		return f, nil
	}
	if err := s.connect(ctx); err != nil || t.Number == 0 {
		return f, err
	}
	if f.pull, err = s.repo.Pull(ctx, t.Number); err != nil || f.pull.Closed {
		return f, err
	}
	if f.pull.Head != t.Head {
		if f.tip, err = s.from.Tip(ctx, t.Branch); err != nil {
			return f, err
		}
	}
	if under := s.under(); under.State == protocol.PullMerged && under.Branch == t.Base {
		f.stackedOn = under.Base
	}
	if f.done != t.Done {
		return f, nil
	}
	if f.notes, err = s.repo.Notes(ctx, t.Number); err != nil {
		return f, err
	}
	if f.access, err = accessOf(ctx, s.repo, f.config, t.unheard(f), f.pull.Author); err != nil {
		return f, err
	}
	if f.checks, err = s.repo.Checks(ctx, t.Head); err != nil || t.Round != nil {
		return f, err
	}
	if err := s.readLogs(ctx, t.newFailures(f), &f); err != nil {
		return f, err
	}
	return f, s.findConflicts(ctx, t, &f)
}

// under is the tending of the run that this one comes after; zero if there is none.
func (s *step) under() (t tending) {
	if s.order.After != "" {
		t, _ = load(runs.AddedAs(s.run.Project, s.order.After)) // Its own step says if that is damaged.
	}
	return t
}

// accessOf grades the authors of notes. Those named in reviewers count as writers, and so does the user.
func accessOf(ctx context.Context, repo forge.Repo, config protocol.Config, notes []forge.Note, user string) (_ map[string]forge.Access, err error) {
	access := map[string]forge.Access{}
	for _, n := range notes {
		login := n.Author.Login
		if _, known := access[login]; known || login == "" {
			continue
		} else if login == user || slices.ContainsFunc(config.Reviewers, func(name string) bool { return strings.EqualFold(name, login) }) {
			access[login] = forge.Writes
		} else if access[login], err = repo.Access(ctx, n.Author); err != nil {
			return nil, err
		}
	}
	return access, nil
}

func (s *step) readLogs(ctx context.Context, failed []forge.Check, f *facts) error {
	if len(failed) == 0 {
		return nil
	}
	base, err := s.into.Tip(ctx, f.pull.Base)
	var onBase []forge.Check
	if err == nil && base != "" {
		onBase, err = s.repo.Checks(ctx, base)
	}
	if err != nil {
		return err
	}
	f.logs, f.baseLogs = map[string]string{}, map[string]string{}
	for _, c := range failed {
		if f.logs[c.ID], err = s.repo.Log(ctx, c); err != nil {
			return err
		}
		for _, b := range onBase {
			if b.Name != c.Name || b.Outcome != forge.Failed {
				continue
			}
			if f.baseLogs[c.Name], err = s.repo.Log(ctx, b); err != nil {
				return err
			}
		}
	}
	return nil
}

// findConflicts asks git, as the forge's word may be of an earlier commit.
func (s *step) findConflicts(ctx context.Context, t tending, f *facts) error {
	if f.pull.Mergeable == nil || *f.pull.Mergeable || f.pull.Head != t.Head {
		return nil
	}
	base, err := s.into.Fetch(ctx, f.pull.Base)
	if err == nil {
		err = s.haveHead(ctx, t)
	}
	if err != nil || s.git.Reaches(ctx, t.Head, base) {
		return err
	}
	f.baseTip = base
	_, f.conflicts, err = s.git.Apart().MergeCommits(ctx, t.Head, base)
	return err
}

// haveHead fetches the branch again if `git gc` has taken it, as no ref here holds it.
func (s *step) haveHead(ctx context.Context, t tending) (err error) {
	if t.Head != "" && s.git.Commit(ctx, t.Head) == "" {
		_, err = s.from.Fetch(ctx, t.Branch)
	}
	return err
}
