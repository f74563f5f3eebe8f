package crash

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
)

var kills = flag.Int("kills", 10, "how many processes TestTheRunSurvivesRandomKills kills")

// killsPerRun lets each run finish, however slow the machine.
const killsPerRun = 50

// The soak is this test with -kills 1000.
func TestTheRunSurvivesRandomKills(t *testing.T) {
	gap, tally := 30*time.Millisecond, map[string]int{}
	for done := 0; done < *kills && !t.Failed(); {
		t.Run(fmt.Sprint("from ", done), func(t *testing.T) {
			victims := newWorld(t, scriptConfig).soak(min(*kills-done, killsPerRun), gap)
			for _, role := range victims {
				tally[role]++
			}
			done += len(victims)
			// The gap follows the machine's speed, so that kills reach the end of a run.
			if len(victims) == killsPerRun {
				gap *= 2
			} else if len(victims) < killsPerRun/2 {
				gap /= 2
			}
		})
	}
	t.Logf("killed: %v", tally)
}

// soak plays the script under the supervisor, and kills up to limit processes,
// gap apart on average. It sends messages meanwhile, and returns whom it killed.
func (w *world) soak(limit int, gap time.Duration) (victims []string) {
	for deadline := time.Now().Add(5 * patience); time.Now().Before(deadline); {
		time.Sleep(5*time.Millisecond + time.Duration(rand.ExpFloat64()*float64(gap)))
		living := w.byRole()
		if living["daemon"].PID == 0 && living["supervisor"].PID == 0 {
			if !w.attend() {
				w.verify()
				return victims
			}
			continue
		}
		if len(victims) == limit || len(living) == 0 {
			continue
		}
		if role := slices.Collect(maps.Keys(living))[rand.IntN(len(living))]; sandbox.Kill(w.TB, living[role]) == 1 {
			victims = append(victims, role)
			w.faults = append(w.faults, fmt.Sprintf("%s killed %s %d", time.Now().UTC().Format(time.StampMilli), role, living[role].PID))
		}
		if rand.IntN(10) == 0 {
			w.request(protocol.Request{Kind: protocol.RequestMessage, Text: tag(fmt.Sprint("message-", rand.Int()))})
		}
	}
	w.Fatalf("the run is stuck as %s: %s", w.state().Status, w.state().Reason)
	return nil
}

// attend does what the user would for a run that is down, and reports whether it had more to do.
func (w *world) attend() bool {
	if w.inboxIsEmpty() {
		state := w.state()
		if state.Status == protocol.Completed {
			return false
		}
		for _, request := range owed(state) {
			w.request(request)
		}
	}
	if w.starting.CompareAndSwap(false, true) {
		go func() {
			defer w.starting.Store(false)
			_ = w.command(binary, "start", "--yes").Run() // it fails if its supervisor is killed, and is then run again
		}()
	}
	return true
}

func (w *world) byRole() map[string]protocol.Process {
	state := w.state()
	living := map[string]protocol.Process{"daemon": state.Daemon, "supervisor": ledger.ReadSupervisor(w.Run).Process}
	if state.Turn != nil {
		living["agent"] = state.Turn.Agent
	}
	maps.DeleteFunc(living, func(_ string, process protocol.Process) bool { return !proc.Alive(process) })
	return living
}
