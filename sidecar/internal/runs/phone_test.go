package runs

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
)

// A watcher that found no pairing would exit, and never ask the new phone what is open.
func TestAPhoneIsPairedAllTheWhileThatItIsReplaced(t *testing.T) {
	p := newRun(t, "goal").Project
	first := Pairing{Topic: "first"}
	must(t, SetPairing(p.Home(), first))
	must(t, EditCalls(p, first, func(calls *Calls) bool { calls.Asked = []Ask{{Item: "g1"}}; return true }))

	var replaced atomic.Bool
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer replaced.Store(true)
	watcher.Go(func() {
		for !replaced.Load() {
			if pairing, err := ReadPairing(p.Home()); !pairing.Exists() && err == nil {
				t.Error("no phone was paired for a moment")
				return
			}
		}
	})
	for i := range 20 {
		must(t, SetPairing(p.Home(), Pairing{Topic: fmt.Sprint(i)}))
	}
	if calls, err := ReadCalls(p); len(calls.Asked) > 0 || err != nil {
		t.Errorf("what the first phone was asked is kept: %+v, %v", calls, err)
	}
}
