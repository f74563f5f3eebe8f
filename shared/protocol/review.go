package protocol

// ReviewView is a Report as a person sees it beside the team's diff. It is drawn in the order of its fields.
type ReviewView struct {
	// Actions take the work, or undo it.
	Actions []Action `json:"actions"`
	// Risks are what to know before taking it.
	Risks []Section `json:"risks"`
	// Statements are the audit's and the team's last words on it.
	Statements []Statement `json:"statements"`
	Criteria   []Evidence  `json:"criteria"`
	// Tests lists the changed tests, unless Risks has them.
	Tests []Section `json:"tests"`
	// Totals sums up the Report's changes, and LeftOut names what they do not hold.
	Totals  string    `json:"totals"`
	LeftOut []Section `json:"leftOut"`
}

// Statement is an agent's text, in Markdown, under a title that says whose it is.
type Statement struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// Evidence is a criterion, with each of its proofs' commands and output.
type Evidence struct {
	CriterionRow
	Lines []Line `json:"lines"`
}

// Comment is the user's remark on one line of the team's diff.
type Comment struct {
	Path string `json:"path"`
	// Line counts from 1 in the team's version of the file, or with Deleted, in the one that it began with.
	Line    int  `json:"line"`
	Deleted bool `json:"deleted,omitzero"`
	// Code is that line.
	Code string `json:"code"`
	Text string `json:"text"`
}

// ScreenshotParams names one of a Report's screenshots.
type ScreenshotParams struct {
	Target
	Path string `json:"path"`
}
