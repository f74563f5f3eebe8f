package protocol

// The statuses that only an added run has. A view shows them; no log holds them.
const (
	InQueue Status = "queued"
	Dropped Status = "dropped"
)

// Several runs.
const (
	// MethodAddPreview is the first half of `autodev add`: it sets the project up if
	// need be, fetches any issues, and says what would be queued.
	MethodAddPreview Method[AddPreviewParams, AddPlan] = "autodev/addPreview"
	// MethodAdd is the second half: it queues the goals of an AddPlan.
	MethodAdd Method[AddParams, AddResult] = "autodev/add"
	// MethodRuns lists the project's runs.
	MethodRuns Method[RunsParams, RunList] = "autodev/runs"
	// MethodSubscribeRuns starts updates of that list, until MethodUnsubscribe with the same root and id.
	MethodSubscribeRuns Method[SubscribeRunsParams, Empty] = "autodev/subscribeRuns"
	// MethodDrop takes the run off the queue, or stops it. Its work is kept.
	MethodDrop Method[Target, StopResult] = "autodev/drop"
	// MethodResumeQueue lifts the queue's time limit, and counts its cost from nothing again.
	MethodResumeQueue Method[ResumeQueueParams, Empty] = "autodev/resumeQueue"
	// MethodReportAll sums up the list on one page.
	MethodReportAll Method[Target, QueueReport] = "autodev/reportAll"

	// NotifyRuns is the whole list, at first and whenever it has changed.
	NotifyRuns Notification[RunsUpdate] = "autodev/runsUpdate"
)

// AddPreviewParams is what the user asks of `autodev add`.
type AddPreviewParams struct {
	Target
	// Goal is a text, or an issue as #123 or its URL. Label stands for every open issue that has it.
	Goal  string `json:"goal,omitzero"`
	Label string `json:"label,omitzero"`
	// After names a run to wait for, and build on.
	After string `json:"after,omitzero"`
	Swarm bool   `json:"swarm,omitzero"`
	// PR asks for a pull request of each goal.
	PR bool `json:"pr,omitzero"`
	// Until is when the whole queue is to pause, as in PauseAtParams.
	Until string `json:"until,omitzero"`
}

// AddParams repeats AddPreviewParams, with the Digest of the AddPlan that the user agreed to.
type AddParams struct {
	AddPreviewParams
	Digest string `json:"digest"`
	// NoSandbox is the user's choice to run this project's agents unconfined, and is remembered.
	NoSandbox bool `json:"noSandbox,omitzero"`
}

// AddPlan is what an add would queue.
type AddPlan struct {
	Shown
	// Digest names these very goals and this very team.
	Digest string      `json:"digest"`
	Goals  []GoalToAdd `json:"goals"`
	// After is the id of the run that they would wait for.
	After string `json:"after,omitzero"`
	Until Time   `json:"until,omitzero"`
	// Proposal's Edits are those since the team was last confirmed, for any run.
	Proposal Proposal `json:"proposal"`
	// NewTeam means that the team is new or has changed.
	NewTeam bool `json:"newTeam,omitzero"`
	// Asks is false if the user has typed, or agreed to, all of it already.
	Asks bool `json:"asks"`
	// Written holds the files that were written to set the project up.
	Written []string `json:"written,omitzero"`
}

// GoalToAdd is one goal of an AddPlan.
type GoalToAdd struct {
	Text string     `json:"text"`
	Pull *PullOrder `json:"pull,omitzero"`
	// Lines say where it was fetched from, and what a pull request entails.
	Lines []Line `json:"lines,omitzero"`
}

// AddResult is what was queued.
type AddResult struct {
	Shown
	// ID is the first of IDs.
	ID  string   `json:"id"`
	IDs []string `json:"ids"`
	// Held is as in a RunList.
	Held string `json:"held,omitzero"`
	// Withdrawals are as in an ArchiveResult.
	Withdrawals []Withdrawal `json:"withdrawals,omitzero"`
}

// ResumeQueueParams may give the queue a new time limit.
type ResumeQueueParams struct {
	Target
	// Until is as in PauseAtParams.
	Until string `json:"until,omitzero"`
}

// PastRuns is how many past runs a list holds, unless it is asked for more.
const PastRuns = 10

// RunsParams asks for a RunList.
type RunsParams struct {
	Target
	// Past is how many past runs to list; 10 if absent.
	Past *int `json:"past,omitzero"`
}

// SubscribeRunsParams asks for a RunList at every change.
type SubscribeRunsParams struct {
	Subscription
	// Past is as in RunsParams.
	Past *int `json:"past,omitzero"`
}

// RunsUpdate is the list as it is now.
type RunsUpdate struct {
	// Subscription is as the client wrote it.
	Subscription
	// List is absent beside an Error, which ends the subscription.
	List  *RunList `json:"list,omitzero"`
	Error string   `json:"error,omitzero"`
}

// RunList is a project's runs as a person sees them.
type RunList struct {
	Root string `json:"root"`
	// Runs holds the current run, then the queue's in order, then the latest past ones, newest first.
	Runs []RunRow `json:"runs"`
	// Older counts the past runs that are left out.
	Older int `json:"older"`
	// Several means that a surface should open on this list, and not on the current run.
	Several bool `json:"several"`
	// Summary counts the runs that are not past by where they stand, and gives their cost.
	Summary string `json:"summary"`
	// Sign is that count alone, in the tone of the most urgent run.
	Sign Sign `json:"sign"`
	// NeedsYou gathers that of every run.
	NeedsYou []RunCard `json:"needsYou"`
	// Held says which of its limits keeps the queue from starting anything.
	Held string `json:"held,omitzero"`
	// PausesAt is when the queue will pause.
	PausesAt Time `json:"pausesAt,omitzero"`
	// Actions are on the list as a whole. That named "add" lacks its goal, which the client asks for with Form.
	Actions []Action `json:"actions"`
	Form    AddForm  `json:"form"`
}

// AddForm is what the user is asked, to complete the params of the action named "add".
type AddForm struct {
	// Prompt asks for the goal.
	Prompt string `json:"prompt"`
	// Options are ticked one by one. Of Starts one is picked, at first the first.
	Options []AddChoice `json:"options"`
	Starts  []AddChoice `json:"starts"`
}

// AddChoice adds its Params to the action's.
type AddChoice struct {
	Name   string `json:"name"`
	Label  string `json:"label"`
	Params any    `json:"params,omitzero"`
}

// RunRow is one run in a list. A request about it takes Root as its root, and ID as its run.
type RunRow struct {
	ID   string `json:"id"`
	Root string `json:"root"`
	// Goal is the start of the goal, on one line.
	Goal   string `json:"goal"`
	Status Status `json:"status"`
	// Alive, Reason and Next are as in a RunView.
	Alive  bool   `json:"alive"`
	Reason string `json:"reason,omitzero"`
	Next   string `json:"next,omitzero"`
	// Branch holds its work. It is empty where that is on none.
	Branch   string  `json:"branch"`
	NeedsYou []Need  `json:"needsYou"`
	CostUSD  float64 `json:"costUsd"`
	// After is the id of the run that it builds on.
	After string    `json:"after,omitzero"`
	Pull  *PullView `json:"pull,omitzero"`
	// Merge is the command that merges its work, once it has completed and until that is done.
	Merge string `json:"merge,omitzero"`
	// Current marks the run of `autodev run`, which no queue started. Past marks one that is archived, or has left the queue.
	Current bool `json:"current,omitzero"`
	Past    bool `json:"past,omitzero"`

	Sign Sign `json:"sign"`
	// Facts go beside the goal: what it waits for or needs, its pull request, its cost.
	Facts string `json:"facts,omitzero"`
	// Actions all have a button.
	Actions []Action `json:"actions"`
}

// RunCard is a Card of one run among several.
type RunCard struct {
	Run  string `json:"run"`
	Goal string `json:"goal"`
	Card Card   `json:"card"`
}

// QueueReport is the list on one page.
type QueueReport struct {
	RunList
	// CostUSD is that of the runs that are not past.
	CostUSD float64 `json:"costUsd"`
	// Markdown is all of it for a person, with agents' text made plain.
	Markdown string `json:"markdown,omitzero"`
}
