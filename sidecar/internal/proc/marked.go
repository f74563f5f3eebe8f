package proc

import (
	"fmt"
	"sync"
)

// endRounds bounds the looks for marked processes, which may start others as they end.
const endRounds = 5

// EndMarked ends the tree of every process that Marked finds, and returns when none is left.
func EndMarked(key, value string) error {
	for round := 0; ; round++ {
		marked, err := Marked(key, value)
		if err != nil || len(marked) == 0 {
			return err
		}
		if round == endRounds {
			return fmt.Errorf("process %d (%s) will not end; end it yourself", marked[0].Process.PID, marked[0].Command)
		}
		var ending sync.WaitGroup
		for _, found := range marked {
			ending.Go(func() { EndTree(found.Process) })
		}
		ending.Wait()
	}
}
