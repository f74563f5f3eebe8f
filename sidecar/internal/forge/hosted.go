package forge

import (
	"errors"
	"fmt"
	"time"
)

// ErrRefused is in the error of a call that would be refused again: for want of a right, or of the thing itself.
var ErrRefused = errors.New("refused")

// WaitError is a forge that must not be asked again before Until.
type WaitError struct{ Until time.Time }

func (e *WaitError) Error() string {
	return fmt.Sprintf("the forge's rate limit holds until %s", e.Until.Local().Format(time.TimeOnly))
}

// Repository is what a forge says of one.
type Repository struct {
	Name, DefaultBranch string
	// Parent is the repository that it is a fork of, if any.
	Parent  string
	CanPush bool
}

// Access is what is known of someone's right to write.
type Access int

// The grades of access.
const (
	Reads Access = iota
	Writes
	// MayWrite is someone close to the repository, whose rights the login is not allowed to see.
	MayWrite
)

// Author is who wrote a note.
type Author struct {
	Login string
	Bot   bool
	// Association is the forge's word for their tie to the repository.
	Association string
}

// Issue is one that is no pull request.
type Issue struct {
	Number           int
	Title, Text, URL string
	Author           Author
	Open             bool
}

// Note is a comment, a review, or a review's comment on a line.
type Note struct {
	// ID is unique among all three.
	ID     string
	Author Author
	Text   string
	At     time.Time
	// Thread is zero for the pull request's own conversation. Place is the file and line of any other.
	Thread int64
	Place  string
	// Mark is the one that Reply was given, or that someone has copied.
	Mark string
}

// Proposal is a pull request to open: of Branch in the repository From, for Base.
type Proposal struct {
	Base, From, Branch string
	Title, Body        string
	Draft              bool
}

// Pull is a pull request.
type Pull struct {
	Number      int
	URL, Author string
	// Head is its last commit, and Base the branch that it is for.
	Head, Base            string
	Draft, Closed, Merged bool
	// Mergeable is nil until the forge has worked it out.
	Mergeable *bool
}

// Outcome is where a check stands.
type Outcome string

// The outcomes.
const (
	Running   Outcome = "running"
	Passed    Outcome = "passed"
	Skipped   Outcome = "skipped"
	Failed    Outcome = "failed"
	Cancelled Outcome = "cancelled"
	// Held waits for someone to let it run.
	Held Outcome = "held"
)

// Check is one run of a check on a commit.
type Check struct {
	// ID is new each time that it runs.
	ID, Name, Commit string
	Outcome          Outcome
	Summary          string
	// Job is set if the forge ran it itself, and so has its log and can run it again.
	Job int64
}
