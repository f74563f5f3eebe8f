package capacity

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
)

// trustFor is how long a reading can vouch for room, as the user may be spending the account elsewhere.
const trustFor = time.Hour

// assess is the one place where a level is decided.
func assess(account protocol.Account, r record, policy Policy, l limits, now time.Time) protocol.Capacity {
	c := protocol.Capacity{
		Account: account.Name, Provider: account.Provider, Model: policy.Model, Metered: account.Metered, RetriedAt: r.RetriedAt,
		Level: protocol.LevelUnknown, Windows: r.windowsAt(now), ReadAt: r.ReadAt, Cap: r.Cap,
	}
	if percent, ok := l.caps[account.Name]; ok && (c.Cap == nil || percent < *c.Cap) {
		c.Cap = &percent
	}
	applying := slices.DeleteFunc(slices.Clone(c.Windows), func(w protocol.Window) bool { return !limitsModel(w, policy.Model) })
	if len(applying) > 0 {
		tightest := slices.MaxFunc(applying, byTightness)
		headroom := left(tightest)
		if c.Cap != nil {
			headroom = min(headroom, *c.Cap)
		}
		// Use only grows until a reset, so an old reading still proves a shortage.
		if level := l.level(headroom); level != protocol.LevelOK || !r.stale(now) {
			c.Level, c.Headroom, c.ResetsAt = level, &headroom, tightest.ResetsAt
		}
	}
	if c.Level == protocol.LevelUnknown {
		c.Reason = r.whyUnknown()
	}
	if !account.Metered {
		applyPolicy(&c, applying, r.Reading.Overage && !r.stale(now) && !r.resetSinceRead(now), policy)
	}
	if r.RefusedUntil.After(now) {
		barUntil(&c, protocol.BarRefused, r.RefusedUntil, "its provider has refused a turn")
		c.Headroom = new(0.0)
	}
	for _, refusal := range r.Refusals {
		switch {
		case !refusal.Until.After(now), refusal.Paid && (policy.AllowOverage || account.Metered):
		case refusal.Model != protocol.ModelName(policy.Model):
			c.Refusals = append(c.Refusals, refusal)
		case refusal.Paid:
			barUntil(&c, protocol.BarOverage, refusal.Until, "the "+refusal.Model+" model is outside its plan, and allowOverage is not set")
		default:
			barUntil(&c, protocol.BarRefused, refusal.Until, "its provider has refused a turn of the "+refusal.Model+" model")
			c.Headroom = new(0.0)
		}
	}
	if r.Aside != nil {
		c.Level, c.Headroom, c.ResetsAt = protocol.LevelUnknown, nil, protocol.Time{}
		c.Bar, c.Reason, c.Fix = protocol.BarLogin, r.Aside.Reason, r.Aside.Fix
	}
	c.Line = line(c)
	return c
}

// applyPolicy bars an account that is down to its weekly reserve, or would run on paid overage.
func applyPolicy(c *protocol.Capacity, windows []protocol.Window, overage bool, policy Policy) {
	if overage && !policy.AllowOverage {
		barUntil(c, protocol.BarOverage, c.ResetsAt, "it would run on paid overage")
	}
	for _, w := range windows {
		switch {
		case left(w) == 0 && policy.AllowOverage:
			// There is no reserve left to keep, and the user will pay.
		case w.Weekly && left(w) <= policy.ReserveWeeklyPercent:
			barUntil(c, protocol.BarReserve, w.ResetsAt, fmt.Sprintf("no more than the weekly reserve of %g%% is left", policy.ReserveWeeklyPercent))
		case left(w) == 0:
			barUntil(c, protocol.BarOverage, w.ResetsAt, "its "+w.ID+" window is used up, so a turn would be refused or paid for")
		}
	}
}

// barUntil bars an account until a reset. Of several bars, the one that lifts last is kept.
func barUntil(c *protocol.Capacity, bar protocol.Bar, until protocol.Time, reason string) {
	if c.Bar == "" || !until.Before(c.ResetsAt.Time) {
		c.Bar, c.ResetsAt, c.Reason = bar, until, reason
	}
	if c.Level = protocol.LevelCritical; c.Headroom == nil {
		c.Headroom = new(0.0)
	}
}

func (l limits) level(headroom float64) protocol.Level {
	switch {
	case headroom <= l.critical:
		return protocol.LevelCritical
	case headroom <= l.low:
		return protocol.LevelLow
	}
	return protocol.LevelOK
}

// left is rounded, so that a use of 0.9 leaves 10% and not a hair more.
func left(w protocol.Window) float64 {
	return math.Round(min(max(100-w.UsedPercent, 0), 100)*100) / 100
}

func isFull(w protocol.Window) bool { return left(w) == 0 }

func limitsModel(w protocol.Window, model string) bool {
	return strings.Contains(protocol.ModelName(model), w.Model)
}

func byTightness(a, b protocol.Window) int {
	return cmp.Or(cmp.Compare(left(b), left(a)), a.ResetsAt.Compare(b.ResetsAt.Time))
}

func (r record) stale(now time.Time) bool {
	return now.Sub(r.ReadAt.Time) > trustFor || r.Failures > 0 && r.AskedAt.After(r.ReadAt.Time)
}

// resetSinceRead reports whether the fullest window has started afresh, which ends an overage.
func (r record) resetSinceRead(now time.Time) bool {
	return len(r.Reading.Windows) > 0 && hasReset(slices.MaxFunc(r.Reading.Windows, byTightness), now)
}

func hasReset(w protocol.Window, now time.Time) bool {
	return !w.ResetsAt.IsZero() && !w.ResetsAt.After(now)
}

func (r record) windowsAt(now time.Time) []protocol.Window {
	var windows []protocol.Window
	for _, w := range r.Reading.Windows {
		if w.ResetsAt.IsZero() && r.stale(now) {
			continue // Nothing else would ever end it.
		}
		if hasReset(w, now) {
			w.UsedPercent, w.ResetsAt = 0, protocol.Time{}
		}
		windows = append(windows, w)
	}
	return windows
}

func (r record) whyUnknown() string {
	switch {
	case r.Problem != "":
		return r.Problem
	case r.ReadAt.IsZero():
		return "no reading yet"
	}
	return "no recent reading"
}

func line(c protocol.Capacity) string {
	if c.Headroom == nil {
		return fmt.Sprintf("capacity=%s @%s", c.Level, c.Account)
	}
	return fmt.Sprintf("capacity=%s %.0f%% @%s", c.Level, math.Floor(*c.Headroom), c.Account)
}

// NextChange is when time alone changes an assessment; zero if it never does.
func NextChange(c protocol.Capacity) time.Time {
	moments := []time.Time{c.ResetsAt.Time}
	for _, w := range c.Windows {
		moments = append(moments, w.ResetsAt.Time)
	}
	for _, refusal := range c.Refusals {
		moments = append(moments, refusal.Until.Time)
	}
	if c.Level == protocol.LevelOK {
		moments = append(moments, c.ReadAt.Add(trustFor+time.Second))
	}
	return protocol.Earliest(moments...)
}
