package protocol

// WorkerSettings is what `autodev worker` offers.
type WorkerSettings struct {
	// Repos are the projects' folders, in clones on this machine, that its owner has allowed.
	Repos []string `json:"repos,omitzero" valid:"line"`
	// Lanes is how many it runs at once for a swarm; zero leaves that to its accounts.
	Lanes int `json:"lanes,omitzero"`
	// Accounts narrows the accounts that it offers.
	Accounts []string `json:"accounts,omitzero" valid:"account"`
}

// WorkerNewsKind is a sort of thing that happens to a worker.
type WorkerNewsKind string

// The kinds of news.
const (
	WorkerReady   WorkerNewsKind = "ready"
	WorkerJoined  WorkerNewsKind = "joined"
	WorkerLeft    WorkerNewsKind = "left"
	WorkerCleared WorkerNewsKind = "cleared"
	WorkerRefused WorkerNewsKind = "refused"
	WorkerFault   WorkerNewsKind = "fault"
)

// WorkerNews is one line of a worker's output.
type WorkerNews struct {
	TS   Time           `json:"ts"`
	Kind WorkerNewsKind `json:"kind"`
	// Run and Project name the swarm, and Dir is its checkout on this machine.
	Run     string `json:"run,omitzero"`
	Project string `json:"project,omitzero"`
	Dir     string `json:"dir,omitzero"`
	Text    string `json:"text"`
}
