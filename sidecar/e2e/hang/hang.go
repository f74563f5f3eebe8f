// Package hang says when a test counts as hung. Its limits are far above what a busy
// machine needs, since they must never fail a test that only waits for the processor.
package hang

import "time"

const (
	// Wait bounds the wait for one event.
	Wait = 3 * time.Minute
	// Test bounds a whole test.
	Test = 3 * Wait
)
