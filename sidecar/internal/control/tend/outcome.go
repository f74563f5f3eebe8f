package tend

import (
	"fmt"
	"maps"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/words"
)

// results sorts the checks of Head.
type results struct {
	passed, running, held, failed []forge.Check
}

func (t *tending) results(f facts) (r results) {
	for _, c := range f.checks {
		switch {
		case c.Commit != t.Head, c.Outcome == forge.Skipped:
		case c.Outcome == forge.Passed:
			r.passed = append(r.passed, c)
		case c.Outcome == forge.Held:
			r.held = append(r.held, c)
		case c.Outcome == forge.Running, t.Failures[c.Name].awaits(c, f.now):
			r.running = append(r.running, c)
		default:
			r.failed = append(r.failed, c)
		}
	}
	return r
}

// newFailures lists those that nothing has been made of. They wait for the checks that still run, so that one round has them all.
func (t *tending) newFailures(f facts) []forge.Check {
	r := t.results(f)
	if len(r.running) > 0 && f.now.Sub(t.Pushed.Time) < checkPatience {
		return nil
	}
	return slices.DeleteFunc(r.failed, func(c forge.Check) bool {
		return c.Outcome == forge.Cancelled || t.Failures[c.Name].Known || t.Failures[c.Name].OnBase
	})
}

func (t *tending) note(check forge.Check, change func(*failure)) {
	all, one := map[string]failure{}, t.Failures[check.Name]
	maps.Copy(all, t.Failures)
	change(&one)
	all[check.Name], t.Failures = one, all
}

// outcome says where a pull request is left when there is nothing to do for it.
func (t *tending) outcome(f facts, r results) move {
	greenSince, overdue := t.GreenSince, f.now.Sub(t.Pushed.Time) >= checkPatience
	t.GreenSince = protocol.Time{}
	var unsure []string
	for _, n := range t.unheard(f) {
		if f.access[n.Author.Login] == forge.MayWrite && !slices.Contains(unsure, n.Author.Login) {
			unsure = append(unsure, n.Author.Login)
		}
	}
	switch {
	case len(unsure) > 0:
		return t.rest(protocol.PullBlocked, "%s commented, and your login may not see whether they have write access, so the team was not told. "+
			"Pass it on with `autodev send`, or name them in reviewers.", words.Few(unsure, 3))
	case len(r.held) > 0:
		return t.rest(protocol.PullBlocked, "A maintainer must let %s run.", names(r.held))
	case len(r.running) > 0 && f.now.Sub(t.Pushed.Time) >= longestCheck:
		return t.rest(protocol.PullBlocked, "The pull request has waited for hours for %s.", names(r.running))
	case len(r.running) > 0:
		return t.rest(protocol.PullPending, "The pull request waits for %s.", names(r.running))
	case slices.ContainsFunc(r.failed, func(c forge.Check) bool { return !t.Failures[c.Name].OnBase }):
		return t.rest(protocol.PullBlocked, "AutoDev can do no more about %s, which did not pass on %.7s.", names(r.failed), t.Head)
	case len(r.failed) > 0:
		return t.rest(protocol.PullBlocked, "The base fails %s in the same way, so that is left as it is.", names(r.failed))
	case len(r.passed) == 0 && overdue:
		return t.rest(protocol.PullBlocked, "No check has reported on %.7s, so it is not known to be green.", t.Head)
	case len(r.passed) == 0:
		return t.rest(protocol.PullPending, "No check has reported yet.")
	case f.pull.Mergeable == nil || !*f.pull.Mergeable:
		return t.rest(protocol.PullPending, "The checks pass, and the forge has yet to say that it can merge.")
	}
	// A quick check can pass before a slow one has appeared, so green must last from one look to the next.
	if t.GreenSince = greenSince; greenSince.IsZero() {
		t.GreenSince = protocol.At(f.now)
	}
	if f.now.Sub(t.GreenSince.Time) < pollInterval(f.config) {
		return t.rest(protocol.PullPending, "The checks so far pass.")
	}
	return t.rest(protocol.PullGreen, "The pull request is green, with nothing open.")
}

func names(checks []forge.Check) string {
	var all []string
	for _, c := range checks {
		all = append(all, fmt.Sprintf("%q", words.Line(c.Name)))
	}
	slices.Sort(all)
	return words.Few(slices.Compact(all), 3)
}
