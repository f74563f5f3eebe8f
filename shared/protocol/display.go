package protocol

// The types in this file say what a person sees. Their text may come from agents
// and repositories, so a surface must draw it as plain text.

// Tone says how a thing should strike the reader. Absent means plain.
type Tone string

// The tones.
const (
	ToneFaint  Tone = "faint"
	ToneActive Tone = "active"
	ToneGood   Tone = "good"
	ToneUrgent Tone = "urgent"
	ToneBad    Tone = "bad"
)

// Sign is a state as a word and a picture, so that nothing is told by colour alone.
type Sign struct {
	Label string `json:"label"`
	Tone  Tone   `json:"tone,omitzero"`
	// Icon is a codicon's name, and Glyph the character that a terminal has in its place.
	Icon  string `json:"icon"`
	Glyph string `json:"glyph,omitzero"`
}

// Line is one statement.
type Line struct {
	// Sign comes first: a state, a name or a command. The lines below belong to it, until another has one.
	Sign Sign   `json:"sign,omitzero"`
	Text string `json:"text"`
	Tone Tone   `json:"tone,omitzero"`
	// Detail follows the text, and matters less. Path comes last: a log or a packet, which has the rest.
	Detail string `json:"detail,omitzero"`
	Path   string `json:"path,omitzero"`
	// Code marks text that will be run as it is written.
	Code bool `json:"code,omitzero"`
	// Quoted marks code that an agent or a program wrote, which must not pass for the lines around it.
	Quoted bool `json:"quoted,omitzero"`
	// File is where to change what the line says, from the project's folder.
	File string `json:"file,omitzero"`
	// At is the time that the first "{at}" in Detail, or else in Text, stands for, on the reader's clock.
	At Time `json:"at,omitzero"`
}

// Section is drawn in the order of its fields.
type Section struct {
	Title string `json:"title,omitzero"`
	Lines []Line `json:"lines,omitzero"`
	// QR is the rows of a QR code with its margin: "#" for a dark module, and "." for a light one.
	QR      []string `json:"qr,omitzero"`
	Changes []Change `json:"changes,omitzero"`
	Notes   []Line   `json:"notes,omitzero"`
	// Diff means that Lines are a file's added (good) and deleted (bad) lines.
	Diff bool `json:"diff,omitzero"`
	// Fold is how many of each list are enough where room is short. Absent means that all of them matter.
	Fold int `json:"fold,omitzero"`
}

// Screen is what the user reads before they agree to something.
type Screen struct {
	Question string    `json:"question"`
	Sections []Section `json:"sections"`
	Fields   []Field   `json:"fields,omitzero"`
	// Accept is absent if there is nothing to agree to. Its result may hold the next Screen.
	Accept *Action `json:"accept,omitzero"`
	// Awaits is sent as soon as the screen is shown, and returns once the user has done what that says.
	Awaits *Action `json:"awaits,omitzero"`
}

// Field is something that the user may type or tick on a Screen.
type Field struct {
	// Param is the param of the Screen's Accept that takes its value.
	Param string    `json:"param"`
	Label string    `json:"label"`
	Kind  FieldKind `json:"kind"`
	// Value is a text's at first. A tick begins unticked.
	Value string `json:"value,omitzero"`
}

// FieldKind says how a Field is drawn.
type FieldKind string

// The kinds of field.
const (
	FieldText   FieldKind = "text"
	FieldSecret FieldKind = "secret"
	FieldTick   FieldKind = "tick"
)

// Shown is the part of a result that is for a person. Only the RPC server fills it in.
type Shown struct {
	// Screen is set in a preview.
	Screen *Screen `json:"screen,omitzero"`
	// Outcome says what was done, where the request's Action could not know.
	Outcome []Section `json:"outcome,omitzero"`
}

// Action is something that the user may do, and the request that does it.
type Action struct {
	// Name is the editor's command, less "autodev.".
	Name  string `json:"name"`
	Label string `json:"label"`
	Icon  string `json:"icon,omitzero"`
	// Hint says more than the label.
	Hint string `json:"hint,omitzero"`
	// Place is where it has a button. Absent means that only a command leads to it.
	Place  Place  `json:"place,omitzero"`
	Method string `json:"method"`
	// Params lack root and run, which the client sets to those of the view that it showed.
	Params any `json:"params"`
	// Previews means that the request changes nothing, and returns a Screen.
	Previews bool `json:"previews,omitzero"`
	// Question is to be asked first, where the user has not read the Hint.
	Question string `json:"question,omitzero"`
	// Done is what to say once the request has succeeded.
	Done string `json:"done,omitzero"`
	// Command does the same in a terminal.
	Command string `json:"command,omitzero"`
}

// Place is a group of buttons.
type Place string

// The places.
const (
	PlaceHeader Place = "header"
	// PlaceNext is for the step that the user is expected to take.
	PlaceNext Place = "next"
	PlaceLead Place = "lead"
)

// Display is a RunView as a person sees it.
type Display struct {
	// Begun is false while there is no run to show.
	Begun    bool `json:"begun"`
	Headline Sign `json:"headline"`
	// Activity is Headline with who is at work, for a status bar. It has a tone only if that should alarm.
	Activity Sign `json:"activity"`
	// Banner says, above all else, that this is not a run of the user's.
	Banner string `json:"banner,omitzero"`
	// Why is the reason that the run is not working, unless a Card gives it.
	Why string `json:"why,omitzero"`
	// Lull is what a working run does while nobody speaks.
	Lull string `json:"lull,omitzero"`
	// WayOn says what resumes the run, or what its pause waits for.
	WayOn string `json:"wayOn,omitzero"`
	// ReadOnly marks a run that takes no message.
	ReadOnly bool `json:"readOnly,omitzero"`
	// PausesAt is the deadline, while that is still to come.
	PausesAt Time     `json:"pausesAt,omitzero"`
	Actions  []Action `json:"actions"`
	Cards    []Card   `json:"cards"`
	// MessageRows has one for each queued message.
	MessageRows []MessageRow `json:"messageRows,omitzero"`
	// ReadSigns is absent where it is not known what has been read.
	ReadSigns *ReadSigns `json:"readSigns,omitzero"`
	// ChecksSign sums up the checks; absent until they have run.
	ChecksSign *Sign      `json:"checksSign,omitzero"`
	CheckRows  []CheckRow `json:"checkRows,omitzero"`
	// CriteriaSign sums up CriterionRows; absent until the examiner is launched.
	CriteriaSign  *Sign          `json:"criteriaSign,omitzero"`
	CriterionRows []CriterionRow `json:"criterionRows,omitzero"`
	// PullSign says where the run's pull request stands.
	PullSign *Sign `json:"pullSign,omitzero"`
	// SandboxSign warns that agents are not confined, or says that those of a live run are.
	SandboxSign *Sign `json:"sandboxSign,omitzero"`
	// Gauges has one for each account, the one in use first.
	Gauges []Gauge `json:"gauges"`
	// Headroom is that of the account in use, if it is known.
	Headroom Line `json:"headroom,omitzero"`
	// LaneRows, Progress, LeadRow and LeadFacts are empty unless the run is a swarm.
	LaneRows  []LaneRow `json:"laneRows"`
	Progress  string    `json:"progress,omitzero"`
	LeadRow   LeadRow   `json:"leadRow,omitzero"`
	LeadFacts string    `json:"leadFacts,omitzero"`
}

// LeadRow is who leads, as a person sees it.
type LeadRow struct {
	// Term follows the lead's name, or stands alone if nobody leads.
	Term     string `json:"term"`
	Headroom Line   `json:"headroom,omitzero"`
	// Obstacle says why the lead cannot go on.
	Obstacle string `json:"obstacle,omitzero"`
}

// CheckRow is a CheckResult as a person sees it.
type CheckRow struct {
	// Line has its name as the label, how it went as the detail, and any problem as the text.
	Line Line `json:"line"`
	// Output is the end of what a failed check printed.
	Output string `json:"output,omitzero"`
}

// HandoffEnd is a HandoffSide as a person sees it.
type HandoffEnd struct {
	Label    string `json:"label"`
	Headroom Line   `json:"headroom"`
}

// AgentRow is an AgentHealth as a person sees it.
type AgentRow struct {
	// Line has the product's name and its version.
	Line    Line   `json:"line"`
	Problem string `json:"problem,omitzero"`
	Fix     string `json:"fix,omitzero"`
	// Spare marks one that could be installed, and is not needed.
	Spare bool `json:"spare,omitzero"`
}

// Card is a Need as a person sees it.
type Card struct {
	Need
	Sign Sign `json:"sign"`
	// Verb follows the name of whoever raised it.
	Verb string `json:"verb,omitzero"`
	// Summary can stand alone. A gate's has its whole action.
	Summary string `json:"summary"`
	// Escalation says why a swarm needs the user, and what waits meanwhile.
	Escalation string `json:"escalation,omitzero"`
	// Facts say what approving a gate would do. An urgent one must be seen before it is approved.
	Facts []Line `json:"facts,omitzero"`
	// IsGrant marks a gate that opens the sandbox, which is always for the rest of the run.
	IsGrant bool `json:"isGrant,omitzero"`
	// Repeats marks a gate whose action may be approved for the whole run.
	Repeats bool `json:"repeats,omitzero"`
	// Hold says what a notice holds, and until when.
	Hold string `json:"hold,omitzero"`
	// Choices has an action for each of Options, which answers with its Label.
	Choices []Action `json:"choices,omitzero"`
	Actions []Action `json:"actions"`
}

// CriterionRow is a Criterion as a person sees it.
type CriterionRow struct {
	Criterion
	Sign Sign `json:"sign"`
}

// LaneRow is a LaneView as a person sees it.
type LaneRow struct {
	LaneView
	Sign Sign `json:"sign"`
	// Summary is its state with the detail.
	Summary  string `json:"summary"`
	Facts    string `json:"facts,omitzero"`
	Headroom Line   `json:"headroom,omitzero"`
	AtWork   bool   `json:"atWork,omitzero"`
	// IfEmpty explains a thread that has no posts.
	IfEmpty       Line           `json:"ifEmpty,omitzero"`
	CriterionRows []CriterionRow `json:"criterionRows,omitzero"`
}

// Gauge is a Capacity as a person sees it.
type Gauge struct {
	Capacity
	Tone  Tone   `json:"tone,omitzero"`
	Facts string `json:"facts"`
	// Left has the whole percent that is left of each of Windows.
	Left  []int  `json:"left"`
	Notes []Line `json:"notes"`
}

// MergePreview is the branch that a merge would commit on, and the user's changes that stay uncommitted.
type MergePreview struct {
	BaselineView
	// Incoming is what it brings in. Its files include those that the team has not committed.
	Incoming Shipment `json:"incoming,omitzero"`
	// Warnings are as in a TeamDiff.
	Warnings []Line `json:"warnings,omitzero"`
	// Credentials are those that the work adds, and that the user has yet to allow.
	Credentials []Credential `json:"credentials,omitzero"`
	Shown
}
