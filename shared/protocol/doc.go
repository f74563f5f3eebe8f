// Package protocol holds the types that AutoDev stores on disk and sends to
// clients. It has no behaviour beyond encoding, and imports nothing else of
// the project.
//
// Released names and meanings never change: add a field, never repurpose one.
package protocol

// Release is AutoDev's version. package.json has the same one.
const Release = "0.1.0"

// FormatVersion is the version of everything in a run's folder. A build opens
// every version up to its own and refuses newer ones.
const FormatVersion = 1

// Limits on what people and agents write.
const (
	MaxPostBytes = 256 << 10
	MaxGoalBytes = 1 << 20
)
