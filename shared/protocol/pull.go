package protocol

// PullOrder is what `add --pr` approves: to push one branch, open one pull request and answer on it.
// It holds addresses and not the names of remotes, so no later edit of git's config changes where the work goes.
type PullOrder struct {
	// Into is the repository that the pull request is opened in, and Base the branch that it is for.
	Into Repository `json:"into"`
	Base string     `json:"base"`
	// From is the repository that the branch is pushed to: Into, or a fork of it.
	From Repository `json:"from"`
	// Issue is the one that the pull request closes, as #12 or OWNER/NAME#12.
	Issue string `json:"issue,omitzero"`
}

// Repository is one on a forge, such as GitHub.
type Repository struct {
	// Site is the forge's own address, such as https://github.com.
	Site string `json:"site"`
	// Name is OWNER/NAME.
	Name string `json:"name"`
	// Git is the address that git reaches it at, less any password.
	Git string `json:"git,omitzero"`
}

// PullState is where a run's pull request stands.
type PullState string

// The states of a pull request. Readers must show one that they do not know as plain text.
const (
	// PullUnopened waits for the run to complete.
	PullUnopened PullState = "unopened"
	// PullPending waits for its checks.
	PullPending PullState = "pending"
	// PullFixing has gone back to the team.
	PullFixing PullState = "fixing"
	// PullBlocked waits for the user.
	PullBlocked PullState = "blocked"
	PullGreen   PullState = "green"
	PullMerged  PullState = "merged"
	PullClosed  PullState = "closed"
	// PullLeft is no longer tended, though it may be open.
	PullLeft PullState = "left"
)

// Over reports whether tending has ended.
func (s PullState) Over() bool { return s == PullMerged || s == PullClosed || s == PullLeft }

// PullView is a run's pull request, as it was last seen.
type PullView struct {
	State PullState `json:"state"`
	// Reason is one sentence on where it stands.
	Reason string `json:"reason,omitzero"`
	// Number and URL are absent until it is opened.
	Number int    `json:"number,omitzero"`
	URL    string `json:"url,omitzero"`
	Draft  bool   `json:"draft,omitzero"`
	// Branch is the one at the remote, and Head the commit that AutoDev last pushed to it.
	Branch string `json:"branch,omitzero"`
	Head   string `json:"head,omitzero"`
	// Rounds counts the times that it has reopened the run.
	Rounds int `json:"rounds,omitzero"`
	// Until is when tending ends at the latest.
	Until Time `json:"until,omitzero"`
}

// PullNews is word from a run's pull request: a round for the team, or a gate for the user.
type PullNews struct {
	// Number only grows, so that the same news is never carried twice.
	Number int `json:"number"`
	// Base is the commit of the base branch that has been merged in for this round, if any.
	Base string `json:"base,omitzero"`
	// Action makes it a gate, which must be approved before the work is pushed.
	Action string `json:"action,omitzero"`
}
