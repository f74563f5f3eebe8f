//go:build unix

package repotest

import (
	"syscall"
	"time"
)

// cpuTime is what this process and its ended children have used.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if syscall.Getrusage(who, &usage) == nil {
			total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
	}
	return total
}

// settleDisk keeps the writing of the tree out of the samples.
func settleDisk() { syscall.Sync() }
