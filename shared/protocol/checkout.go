package protocol

// Snapshot identifies the state of a checkout.
type Snapshot struct {
	// Head is the commit checked out; empty before the first commit.
	Head string `json:"head,omitzero"`
	// Tree holds the bytes on disk in the project's folder, less .autodev/,
	// ignored files and what snapshots leave out.
	Tree string `json:"tree"`
	// Copies is a tree, in the private store, of the ignored and left-out files that no build can make again.
	Copies string `json:"copies,omitzero"`
	// Unfinished names a merge, rebase or the like that is under way.
	Unfinished string `json:"unfinished,omitzero"`
}

// ChangeKind says what happened to a file.
type ChangeKind string

// The kinds of change.
const (
	Added    ChangeKind = "added"
	Modified ChangeKind = "modified"
	Deleted  ChangeKind = "deleted"
)

// Change is one file that differs between two states.
type Change struct {
	// Path is relative to the project's folder, with forward slashes.
	Path string     `json:"path"`
	Kind ChangeKind `json:"kind"`
}

// LeftOut is an untracked file that baselines and snapshots skip.
type LeftOut struct {
	Path string `json:"path"`
	// Why completes "left out because it ...".
	Why string `json:"why"`
}

// CheckResult is the outcome of one of the user's checks.
type CheckResult struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	// Flaky means that in this run it has failed at a done, and then passed with the files unchanged.
	Flaky bool `json:"flaky,omitzero"`
	// Problem says in one line why it failed.
	Problem string `json:"problem,omitzero"`
	// Tail is the end of its output; Log is the file that holds all of it.
	Tail    string  `json:"tail,omitzero"`
	Log     string  `json:"log"`
	Seconds float64 `json:"seconds"`
	// Figure is what a check with a metric measured; BaseFigure is what it was compared with, if anything.
	Figure     *float64 `json:"figure,omitzero"`
	BaseFigure *float64 `json:"baseFigure,omitzero"`
}
