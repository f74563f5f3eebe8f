package protocol

// TeamDiffParams asks for the team's whole change.
type TeamDiffParams struct {
	Target
	// Patch adds a unified diff to each file.
	Patch bool `json:"patch,omitzero"`
	// Paths keeps to these files.
	Paths []string `json:"paths,omitzero"`
}

// TeamDiff is all that the team has changed since the run began, and nothing that the user has.
type TeamDiff struct {
	// Files are sorted by path. FileContent has both sides of each.
	Files []FileDiff `json:"files"`
	// Added and Deleted total the files' lines.
	Added   int `json:"added"`
	Deleted int `json:"deleted"`
	// LeftOut is what changed during the run, and is not among Files.
	LeftOut []LeftOut `json:"leftOut,omitzero"`
	// Warnings say why the work may not be ready: it is unaudited, or fails a check.
	Warnings []Line `json:"warnings,omitzero"`
}

// BranchParams says what branch to make of the team's change.
type BranchParams struct {
	Target
	// Name is absent for one that is made from the goal.
	Name string `json:"name,omitzero"`
	// Commits keeps the team's own commits, in place of one.
	Commits bool `json:"commits,omitzero"`
	// Digest is the Commit of the preview that the user agreed to.
	Digest string `json:"digest,omitzero"`
	// Allow holds the id of each credential of the preview that the user lets through.
	Allow []string `json:"allow,omitzero"`
}

// BranchPreview is a branch that holds the team's change and nothing else.
type BranchPreview struct {
	Shown
	Name string `json:"name"`
	// Base is the commit that the user was on before the baseline; absent if there was none.
	Base string `json:"base,omitzero"`
	// Commit is its tip.
	Commit string `json:"commit"`
	Shipment
	// Exists means that the branch is there already, just so.
	Exists bool `json:"exists,omitzero"`
	// Mixed are the files in which the team changed the user's own edits, so that the branch has some of those.
	Mixed []string `json:"mixed,omitzero"`
	// Lacks are the files whose edits by the user the team worked on top of, and the branch does not have.
	Lacks []string `json:"lacks,omitzero"`
	// LeftOut and Warnings are as in a TeamDiff.
	LeftOut  []LeftOut `json:"leftOut,omitzero"`
	Warnings []Line    `json:"warnings,omitzero"`
	// Credentials are those that the branch adds, and that the user has yet to allow.
	Credentials []Credential `json:"credentials,omitzero"`
}

// BranchResult is the branch, once it is made.
type BranchResult struct {
	BranchPreview
}

// Shipment is what a branch holds, a merge brings in or a push sends.
type Shipment struct {
	// Commits has the newest first, and may have fewer than CommitCount.
	Commits     []CommitLine `json:"commits,omitzero"`
	CommitCount int          `json:"commitCount,omitzero"`
	// Files may have fewer than FileCount.
	Files     []Change `json:"files,omitzero"`
	FileCount int      `json:"fileCount,omitzero"`
}

// Push is what one `git push` of a gate's action would send: what the remote lacked when it was last fetched.
type Push struct {
	Remote string `json:"remote,omitzero"`
	Shipment
	// Unknown means that this cannot be told before the action runs.
	Unknown bool `json:"unknown,omitzero"`
}

// CommitLine is a commit in one line.
type CommitLine struct {
	Hash    string `json:"hash"`
	Subject string `json:"subject"`
}
