package tend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/workspace"
)

// make carries out a move. It gives another only if that ends the step.
// Beside an error, t is not to be stored.
func (s *step) make(ctx context.Context, t *tending, m move, f facts) (end move, err error) {
	switch m.kind {
	case toCommit:
		return s.commit(ctx, t, f)
	case toPush:
		return s.push(ctx, t, f)
	case toOpen:
		return s.open(ctx, t, f)
	case toRetarget:
		t.Base, err = f.stackedOn, s.repo.Retarget(ctx, t.Number, f.stackedOn)
	case toReply:
		r := t.Replies[0]
		if err = s.repo.Reply(ctx, t.Number, r.Thread, r.Mark, r.Text); errors.Is(err, forge.ErrRefused) {
			err = nil // The comment is deleted, or the conversation locked.
		}
		t.Replies = t.Replies[1:]
	case toRerun:
		if err = s.repo.Rerun(ctx, m.check); errors.Is(err, forge.ErrRefused) {
			t.note(m.check, func(x *failure) { x.Final = true })
			err = nil
		}
	}
	return end, err
}

func (s *step) push(ctx context.Context, t *tending, f facts) (move, error) {
	tip, err := s.from.Tip(ctx, t.Branch)
	switch {
	case err != nil:
	case !t.isAt(tip):
		return t.taken(), nil
	case tip == t.Pushing.Commit:
	case s.git.Commit(ctx, t.Pushing.Commit) == "": // `git gc` has taken it, so it is made again.
		t.Pushing = nil
		return move{}, nil
	default:
		err = s.from.Push(ctx, t.Branch, t.Pushing.Commit)
	}
	t.pushed(f.now)
	return move{}, err
}

// open looks first for a pull request that an earlier try opened, and was never heard of.
func (s *step) open(ctx context.Context, t *tending, f facts) (move, error) {
	proposal := forge.Proposal{Base: s.pull.Base, From: s.pull.From.Name, Branch: t.Branch, Title: t.Title}
	if found, err := s.repo.FindPull(ctx, proposal); err != nil {
		return move{}, err
	} else if found != nil {
		return s.adopt(ctx, t, *found, f)
	}
	about := description{Summary: t.Summary, Issue: s.pull.Issue, Criteria: s.state.Criteria, Template: s.template(ctx)}
	if s.state.Checks != nil {
		about.Checks = s.state.Checks.Results
	}
	if under := s.under(); under.State == protocol.PullMerged {
		proposal.Base = under.Base
	} else if about.Under = under.URL; under.URL != "" && s.pull.From.Name == s.pull.Into.Name { // A base cannot be in a fork.
		proposal.Base = under.Branch
	}
	proposal.Body, proposal.Draft = about.String(), about.Unproved()
	pull, err := s.repo.OpenPull(ctx, proposal)
	t.opened(pull, f)
	return move{}, err
}

// adopt takes up a pull request only from someone who could have pushed its branch, as its author is heard as a writer.
func (s *step) adopt(ctx context.Context, t *tending, pull forge.Pull, f facts) (move, error) {
	if isApp := strings.HasSuffix(pull.Author, "[bot]"); !isApp { // An app has only the rights that it was installed with.
		if access, err := s.repo.Repo(s.pull.From.Name).Access(ctx, forge.Author{Login: pull.Author}); err != nil || access != forge.Writes {
			return t.rest(protocol.PullLeft, "Someone without write access has opened %s from %s, so AutoDev opens none.", pull.URL, t.Branch), err
		}
	}
	t.opened(pull, f)
	return move{}, nil
}

// reopener is nil unless the move is to reopen the run.
func (s *step) reopener(t tending, m move) func(context.Context) error {
	if m.kind != toReopen {
		return nil
	}
	r := cmp.Or(m.gate, t.Round)
	return func(ctx context.Context) error {
		if r.News.Base != "" {
			if err := s.mergeBase(ctx, r.News.Base); err != nil {
				return fmt.Errorf("merge the pull request's base: %w", err)
			}
		}
		return s.run.Reopen(ctx, r.News, s.writer(), r.Text)
	}
}

func (s *step) mergeBase(ctx context.Context, base string) error {
	lock, err := s.run.LockStopped(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	return workspace.MergeBase(ctx, s.run.Run, s.team.Config, base)
}

// writer is who a round is for: whoever said done, unless that is a participant who only reads.
func (s *step) writer() string {
	last, _ := s.team.Participant(s.state.Claim.From)
	canEdit := func(p protocol.Participant) bool { return p.Writes }
	_, isSwarm := s.team.Leader()
	if at := slices.IndexFunc(s.team.Participants, canEdit); at >= 0 && !isSwarm && !canEdit(last) {
		return s.team.Participants[at].Name
	}
	return s.state.Claim.From
}
