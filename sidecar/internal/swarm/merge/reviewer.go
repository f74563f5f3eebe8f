package merge

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/host"
)

// reviews counts those in progress on each account. A reading lags behind them.
type reviews struct {
	mu sync.Mutex
	on map[string]int
}

// take gives the best candidate, and counts it in unless it is spent.
func (r *reviews) take(candidates []reviewer) reviewer {
	r.mu.Lock()
	defer r.mu.Unlock()
	flaws := func(c reviewer) []bool {
		return slices.Concat(c.flaws, []bool{c.low && r.on[c.Account] > 0}, c.lesserFlaws)
	}
	best := slices.MinFunc(candidates, func(a, b reviewer) int {
		return cmp.Or(capacity.FalseFirst(a.spent, b.spent), capacity.FalseFirst(a.flaws[0], b.flaws[0]), a.back.Compare(b.back), slices.CompareFunc(flaws(a), flaws(b), capacity.FalseFirst))
	})
	if !best.spent {
		r.on[best.Account]++
	}
	return best
}

func (r *reviews) release(account string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.on[account]--
}

// awaitReviewer waits out a usage limit, if no reviewer has room before. The caller releases the reviewer's account.
func (m *stage) awaitReviewer(ctx context.Context, tried []string, deadline time.Time) (protocol.Participant, *protocol.MergeStep) {
	for {
		m.Accounts.Offer()
		candidates := m.reviewers(tried)
		if len(candidates) == 0 {
			return protocol.Participant{}, stuck(protocol.ClassQuality,
				"it changes files under secondReviewPaths, and the team has no other provider than %s to review them. Add a participant on one, or change secondReviewPaths.", m.Unlike)
		}
		best := m.reviews.take(candidates)
		if !best.spent {
			return best.Participant, nil
		}
		noRoom := stuck(protocol.ClassCapacity, "no account has room for its review.")
		if best.back.IsZero() || best.back.After(deadline) {
			return protocol.Participant{}, noRoom
		}
		look := time.Now().Add(host.LookAgain) // so that a pause need not wait for the reset
		if <-alarm.At(ctx, protocol.Earliest(look, best.back)); ctx.Err() != nil || m.Limits.Halted() {
			m.cancel()
			return protocol.Participant{}, noRoom
		}
	}
}

// reviewer is a participant on an account. One that is spent is back at a time, if that is known.
type reviewer struct {
	protocol.Participant
	spent bool
	back  time.Time
	// The reasons to prefer another are, from the strongest: flaws, a low account that has a review already, and lesserFlaws.
	flaws, lesserFlaws []bool
	low                bool
}

// reviewers lists who could review.
func (m *stage) reviewers(tried []string) (all []reviewer) {
	s := m.Plan()
	accounts := s.Offered(m.Name)
	var refused []protocol.Capacity
	for _, account := range accounts {
		for _, c := range append([]protocol.Capacity{account.Capacity}, account.Models...) {
			if m.desk.Logs.State.Streak(c).Until.After(time.Now()) {
				refused = append(refused, c)
			}
		}
	}
	for _, account := range accounts {
		if m.Stage == protocol.StageSecondReview && account.Provider == m.Unlike {
			continue
		}
		forbids := func(by protocol.Capacity) bool {
			return by.Account != account.Account && !rules.RefusedWorkMayMove(by.Provider, account.Capacity)
		}
		for _, p := range append(slices.Clone(s.Team.Participants), s.Executor(account.Provider, account.Account)) {
			if p.Provider != account.Provider {
				continue
			}
			own := p.AccountName() == account.Account
			p.Account = account.Account
			c := account.For(p.Model)
			r := reviewer{Participant: p, spent: c.Bar != "" || slices.ContainsFunc(refused, forbids)}
			if r.back = m.desk.Logs.State.Streak(*c).Until.Time; c.Bar != "" && c.ResetsAt.After(r.back) {
				r.back = c.ResetsAt.Time
			}
			r.spent = r.spent || r.back.After(time.Now())
			if !r.spent || !r.back.After(time.Now()) {
				r.back = time.Time{}
			}
			r.flaws = []bool{r.spent && r.back.IsZero(), slices.Contains(tried, p.Name+"@"+p.Account), p.Provider == m.Unlike, c.Level == protocol.LevelCritical}
			r.low, r.lesserFlaws = c.Level == protocol.LevelLow, []bool{p.Name != s.Team.Config.Auditor, p.Writes, p.Lead, !own}
			all = append(all, r)
		}
	}
	return all
}
