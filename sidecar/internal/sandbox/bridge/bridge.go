// Package bridge is the first process inside bubblewrap. A socket belongs to the network in which it
// was made, so the bridge makes sockets, and its owner outside listens and connects with them.
//
// It imports only what Go initialises first, and works in init. So a launch does not wait
// for the binary's hundreds of other packages, which take three quarters of its start-up.
package bridge

// Command is the argument that makes this binary the bridge. The program and its arguments follow.
const Command = "confined-bridge"

// The owner asks with one byte, through the process's first inherited file. The byte is Start, or
// an address family. The answer to that is a byte too, and brings a socket if one could be made.
const (
	ownerFile = 3
	// Start has the bridge start the program.
	Start = 0
)

// ExitCannotRun is what a shell exits with for a program that it found and could not start.
const ExitCannotRun = 126
