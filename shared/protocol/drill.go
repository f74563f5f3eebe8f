package protocol

// DrillResult is the verdict on a drill.
type DrillResult struct {
	Passed bool `json:"passed"`
	// Real is false if the agents were scripted.
	Real bool `json:"real"`
	// Problem is why the drill ended early, if it did.
	Problem  string    `json:"problem,omitzero"`
	Findings []Finding `json:"findings"`
	// Evidence is the folder that holds the evidence; Root and Home are the scratch project and its AUTODEV_HOME.
	Evidence string `json:"evidence"`
	Root     string `json:"root"`
	Home     string `json:"home"`
}

// Finding is one thing that a drill must prove.
type Finding struct {
	Name  string `json:"name"`
	Found bool   `json:"found"`
	// Text is what was found, or what is missing.
	Text string `json:"text"`
}
