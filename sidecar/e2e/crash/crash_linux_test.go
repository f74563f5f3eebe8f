package crash

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
)

var everyStep = flag.Bool("every-step", false, "give every step every fault, not only the steps that store a record")

// The steps are found by watching a run with no faults. Each later run takes
// whichever of them have not had their fault yet, and ends when none lies ahead.
func TestTheRunSurvivesEachFaultAtEachStep(t *testing.T) {
	clean, watcher := newWorld(t, scriptConfig), &watcher{}
	clean.play(watcher)
	clean.verify()
	story := clean.story()
	for _, label := range []string{"built", "notice", "reviewed", "waited", "gated", "answered", "approved", "asked", "replied", "claimed", "rejected", "accepted"} {
		if !strings.Contains(story, label) {
			t.Errorf("the thread lacks %q", label)
		}
	}
	t.Logf("%d steps, in this run:\n%s", len(watcher.steps), story)

	for _, f := range []fault{killed, failed, powerCut, diskFull} {
		t.Run(string(f), func(t *testing.T) {
			t.Parallel()
			a := newAgenda(f, watcher.steps)
			tolerated := len(a.left) / 10
			if !*everyStep {
				a.thin()
			}
			total := len(a.left)
			for run := 1; len(a.left) > 0 && !t.Failed(); run++ {
				t.Run(fmt.Sprint(run), func(t *testing.T) {
					w := newWorld(t, scriptConfig)
					w.play(a)
					w.verify()
					if got := w.story(); !strings.HasPrefix(story, got) || got != story && !w.cutShort {
						t.Errorf("the run went otherwise than with no faults:\n%s", got)
					}
				})
				a.endRun()
			}
			// A few steps depend on chance, such as whether two objects share a folder.
			t.Logf("%d of %d steps; these did not come again: %v", total-len(a.left)-len(a.missed), total, a.missed)
			if len(a.missed) > tolerated {
				t.Error("too many steps were missed; does a new file have a random name that the pattern called random lacks?")
			}
		})
	}
}

// watcher lists the steps of a run, and breaks none.
type watcher struct{ steps []step }

func (w *watcher) faultAt(s step) fault {
	w.steps = append(w.steps, s)
	return noFault
}

func (*watcher) doneBefore(string) bool { return false }

// appliesTo leaves out steps at which a fault would leave the same as at the next.
func (f fault) appliesTo(s step) bool {
	switch f {
	case killed:
		return s.op != opSync
	case powerCut:
		return s.op == opSync
	case diskFull:
		return s.op == opWrite
	default:
		return s.op == opWrite || s.op == opSync || s.op == opRename
	}
}

// agenda gives each step one fault.
type agenda struct {
	fault        fault
	left, missed []step
	// stretches are in the order of the run.
	stretches []string
	// broken has the stretches that this run has reached, and whether each had a fault.
	broken map[string]bool
	// barren counts the runs that went through a stretch and met none of its steps.
	barren map[string]int
}

func newAgenda(f fault, steps []step) *agenda {
	a := &agenda{fault: f, broken: map[string]bool{}, barren: map[string]int{}}
	for _, s := range steps {
		a.stretches = append(a.stretches, s.stretch)
		if f.appliesTo(s) {
			a.left = append(a.left, s)
		}
	}
	a.stretches = slices.Compact(a.stretches)
	return a
}

// thin keeps each kill on the way of a record, and one in seven of the other faults.
func (a *agenda) thin() {
	const stride = 7
	others := 0
	a.left = slices.DeleteFunc(a.left, func(s step) bool {
		if s.storesRecord() && a.fault == killed {
			return false
		}
		others++
		return others%stride != 0
	})
}

func (s step) storesRecord() bool {
	return slices.ContainsFunc([]string{"thread.jsonl", "journal.jsonl", "inbox", "memory"}, func(name string) bool {
		return strings.Contains(s.file, name)
	})
}

func (a *agenda) faultAt(s step) fault {
	i := slices.Index(a.left, s)
	if a.broken[s.stretch] = i >= 0; i < 0 {
		return noFault
	}
	a.left = slices.Delete(a.left, i, i+1)
	return a.fault
}

func (a *agenda) doneBefore(stretch string) bool {
	return len(a.left) == 0 || slices.Index(a.stretches, a.left[len(a.left)-1].stretch) < slices.Index(a.stretches, stretch)
}

// endRun gives up on the steps that keep failing to come.
func (a *agenda) endRun() {
	const tries = 3
	progressed := false
	for _, broken := range a.broken {
		progressed = progressed || broken
	}
	for _, stretch := range a.stretches {
		if broken, reached := a.broken[stretch]; reached && !broken || !progressed {
			a.barren[stretch]++
		}
	}
	clear(a.broken)
	a.left = slices.DeleteFunc(a.left, func(s step) bool {
		if a.barren[s.stretch] >= tries {
			a.missed = append(a.missed, s)
		}
		return a.barren[s.stretch] >= tries
	})
}
