package forge

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Forge is a site that hosts repositories, with their issues and pull requests. A repo is OWNER/NAME.
// What people wrote comes back as Visible leaves it. Any call may return a *WaitError.
type Forge interface {
	Repository(ctx context.Context, repo string) (Repository, error)
	// Access says whether someone may write to a repository.
	Access(ctx context.Context, repo string, who Author) (Access, error)

	Issue(ctx context.Context, repo string, number int) (Issue, error)
	// Labelled lists the open issues that have a label, oldest first.
	Labelled(ctx context.Context, repo, label string) ([]Issue, error)
	Comments(ctx context.Context, repo string, issue int) ([]Note, error)

	// FindPull gives the newest pull request of a proposal's branch, in any state, or nil.
	FindPull(ctx context.Context, proposal Proposal) (*Pull, error)
	OpenPull(ctx context.Context, proposal Proposal) (Pull, error)
	Pull(ctx context.Context, repo string, number int) (Pull, error)
	Retarget(ctx context.Context, repo string, number int, base string) error
	// Notes lists all that has been said on a pull request, oldest first.
	Notes(ctx context.Context, repo string, number int) ([]Note, error)
	// Reply adds to a Note's Thread. The reply comes back from Notes with its mark.
	Reply(ctx context.Context, repo string, number int, thread int64, mark, text string) error

	// Checks lists the latest result of each check of a commit.
	Checks(ctx context.Context, repo, commit string) ([]Check, error)
	// Log is the end of what a check printed, up to its failure, or else its summary.
	Log(ctx context.Context, repo string, check Check) (string, error)
	Rerun(ctx context.Context, repo string, check Check) error

	// Git has git use the forge's login for addresses on the site: settings, and the variables that they read.
	Git() (config, env []string)
}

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
	// Standing is the forge's word for their tie to the repository.
	Standing string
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

// Proposal is a pull request to open: of Branch in the repository From, for Base in Into.
type Proposal struct {
	Into, Base, From, Branch string
	Title, Body              string
	Draft                    bool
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
