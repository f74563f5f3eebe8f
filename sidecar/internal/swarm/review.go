package swarm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/brief"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
)

// review has a fresh, read-only session read the merged result. Its verdict goes on the lane's thread.
func (m *merging) review(ctx context.Context, l *ledger.Ledger, env []string) (protocol.MergeStep, error) {
	if err := m.setUp(ctx, env); err != nil {
		return protocol.MergeStep{}, err
	}
	// Else the review would take the set-up for a step that a crash cut short, and end what it left running.
	if err := ledger.FinishStep(m.Run.Lane(m.Task)); err != nil {
		return protocol.MergeStep{}, err
	}
	paths, err := m.into.ChangedPaths(ctx, m.Base, m.Result)
	if err != nil {
		return protocol.MergeStep{}, err
	}
	t, team := m.newThread(m.Task, l), m.team()
	team.Config.Checks = m.Checks
	options := m.Options
	options.Run = m.Run.Lane(m.Task)
	job := engine.Job{
		Team: team, Workspace: engine.Workspace{Dir: m.scratch.Dir, Env: m.variables(m.task, m.port)},
		Policy: m.policy(team.Config, true), Accounts: t,
	}
	role := engine.Role{
		Name: protocol.RoleReview, Dir: m.scratch.Dir,
		Brief:  m.briefs.ReviewBrief(team, m.task),
		Prompt: m.briefs.Review(brief.Evidence{Base: m.Base, Paths: paths, Checks: m.Results, Second: m.Stage == protocol.StageSecondReview}),
	}
	t.reportSpend()
	defer t.reportSpend()

	var tried []string
	// One wait serves all the tries, or a provider that is always back soon would be tried for ever.
	patience := time.Now().Add(time.Duration(team.Config.MaxLimitWaitHours * float64(time.Hour)))
	for len(tried) < team.Config.MaxAcceptChecks {
		reviewer, stuck := m.awaitReviewer(ctx, l, tried, patience)
		if stuck != nil {
			return *stuck, ctx.Err()
		}
		verdict, failure := engine.Review(ctx, l, options, job, reviewer, role)
		if err = failure; err == nil {
			step := protocol.MergeStep{Outcome: protocol.StageFailed, Text: "The reviewer says:\n\n" + words.Quote(verdict.Text), Reviewer: reviewer.Provider}
			if verdict.Review.Accepted {
				step.Outcome = protocol.StagePassed
			}
			return step, nil
		}
		if ctx.Err() != nil || m.halted() {
			return protocol.MergeStep{}, err
		}
		worthWaiting := errors.Is(err, engine.ErrLostTurn) && l.State.LosingStreaks[reviewer.AccountName()].Until.After(time.Now())
		if !worthWaiting || time.Now().After(patience) {
			tried = append(tried, reviewer.Name+"@"+reviewer.AccountName())
		}
	}
	return protocol.MergeStep{Outcome: protocol.StageStuck, Class: protocol.ClassQuality, Text: fmt.Sprintf("%d reviews came to nothing; last, %v.", len(tried), err)}, nil
}

// awaitReviewer waits out a usage limit, if no reviewer has room before.
func (m *merging) awaitReviewer(ctx context.Context, l *ledger.Ledger, tried []string, patience time.Time) (protocol.Participant, *protocol.MergeStep) {
	for {
		m.offer()
		candidates := read(m.host, func(s *plan.State) []reviewer { return m.reviewers(s, l, tried) })
		if len(candidates) == 0 {
			return protocol.Participant{}, &protocol.MergeStep{
				Outcome: protocol.StageStuck, Class: protocol.ClassQuality,
				Text: fmt.Sprintf("it changes files under secondReviewPaths, and the team has no other provider than %s to review them. Add a participant on one, or change secondReviewPaths.", m.Unlike),
			}
		}
		best := candidates[0]
		if !best.spent {
			return best.Participant, nil
		}
		stuck := &protocol.MergeStep{Outcome: protocol.StageStuck, Class: protocol.ClassCapacity, Text: "no account has room for its review."}
		if best.back.IsZero() || best.back.After(patience) {
			return protocol.Participant{}, stuck
		}
		look := time.Now().Add(lookAgain) // so that a pause need not wait for the reset
		if <-alarm.At(ctx, slices.MinFunc([]time.Time{look, best.back}, time.Time.Compare)); ctx.Err() != nil || m.halted() {
			m.cancel()
			return protocol.Participant{}, stuck
		}
	}
}

// reviewer is a participant on an account. One that is spent is back at a time, if that is known.
type reviewer struct {
	protocol.Participant
	spent bool
	back  time.Time
	// flaws are what is held against it, the gravest first.
	flaws []bool
}

// reviewers lists who could review, best first.
func (m *merging) reviewers(s *plan.State, l *ledger.Ledger, tried []string) (all []reviewer) {
	accounts := m.offered(s)
	var refused []protocol.Provider
	for _, account := range accounts {
		if streak := l.State.LosingStreaks[account.Account]; streak.Until.After(time.Now()) {
			refused = append(refused, account.Provider)
		}
	}
	for _, account := range accounts {
		if m.Stage == protocol.StageSecondReview && account.Provider == m.Unlike {
			continue
		}
		forbids := func(by protocol.Provider) bool { return !rules.RefusedWorkMayMove(by, account.Capacity) }
		for _, p := range append(slices.Clone(s.Team.Participants), s.Executor(account.Provider, account.Account)) {
			if p.Provider != account.Provider {
				continue
			}
			own := p.AccountName() == account.Account
			p.Account = account.Account
			r := reviewer{Participant: p, spent: account.Bar != "" || slices.ContainsFunc(refused, forbids)}
			if r.back = l.State.LosingStreaks[p.Account].Until.Time; account.Bar != "" && account.ResetsAt.After(r.back) {
				r.back = account.ResetsAt.Time
			}
			r.spent = r.spent || r.back.After(time.Now())
			if !r.spent || !r.back.After(time.Now()) {
				r.back = time.Time{}
			}
			r.flaws = []bool{
				r.spent && r.back.IsZero(), slices.Contains(tried, p.Name+"@"+p.Account), p.Provider == m.Unlike,
				account.Level == protocol.LevelCritical, p.Name != s.Team.Config.Auditor, p.Writes, p.Lead, !own,
			}
			all = append(all, r)
		}
	}
	slices.SortStableFunc(all, func(a, b reviewer) int {
		return cmp.Or(capacity.FalseFirst(a.spent, b.spent), capacity.FalseFirst(a.flaws[0], b.flaws[0]), a.back.Compare(b.back), slices.CompareFunc(a.flaws, b.flaws, capacity.FalseFirst))
	})
	return all
}
