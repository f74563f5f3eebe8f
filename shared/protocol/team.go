package protocol

// Team is what a run works from: the contents of .autodev/, less its memory.
type Team struct {
	Goal   string `json:"goal"`
	Config Config `json:"config"`
	// Participants are sorted by name.
	Participants []Participant `json:"participants"`
	// Hooks are those of a run's repositories, by their entries in repos; the project's own is under "".
	Hooks map[string]*Hook `json:"hooks,omitzero"`
}

// Participant finds a member of the team by name.
func (t Team) Participant(name string) (Participant, bool) {
	for _, p := range t.Participants {
		if p.Name == name {
			return p, true
		}
	}
	return Participant{}, false
}

// Provider is a kind of agent program.
type Provider string

// The providers.
const (
	Claude   Provider = "claude"
	Codex    Provider = "codex"
	Gemini   Provider = "gemini"
	Opencode Provider = "opencode"
	ACP      Provider = "acp"
	Command  Provider = "command"
)

// NeedsCommand reports whether a participant must name the provider's program.
func (p Provider) NeedsCommand() bool { return p == ACP || p == Command }

// Participant is one file in .autodev/participants/.
type Participant struct {
	Name     string   `json:"name"`
	Provider Provider `json:"provider"`
	Model    string   `json:"model,omitzero"`
	Effort   string   `json:"effort,omitzero"`
	// Writes is false for one that may read and run, but not edit.
	Writes bool `json:"writes"`
	// Browser gives it the browser tools.
	Browser bool `json:"browser,omitzero"`
	// Command replaces the program that would be found on PATH.
	Command []string `json:"command,omitzero"`
	// Account is empty for the provider's default login.
	Account string `json:"account,omitzero"`
	// Lead makes the run a swarm, which it leads first.
	Lead bool `json:"lead,omitzero"`
	// SwarmOnly leaves it out of a run that was not asked to be a swarm.
	SwarmOnly bool `json:"swarmOnly,omitzero"`
	// Role is the body of the file.
	Role string `json:"role"`
}

// GateMode decides the gates that no pattern matches.
type GateMode string

// The gate modes.
const (
	GateModeGated GateMode = "gated"
	GateModeAuto  GateMode = "auto"
)

// Config is .autodev/config.json with its defaults filled in.
type Config struct {
	GateMode        GateMode `json:"gateMode"`
	GateAutoDeny    []string `json:"gateAutoDeny"`
	GateAutoApprove []string `json:"gateAutoApprove"`
	MaxTalkTurns    int      `json:"maxTalkTurns"`
	MaxAcceptChecks int      `json:"maxAcceptChecks"`
	WaitBaseSec     float64  `json:"waitBaseSec"`
	WaitMaxSec      float64  `json:"waitMaxSec"`
	MaxWaitMin      float64  `json:"maxWaitMin"`
	MaxTurns        int      `json:"maxTurns"`
	Checks          []Check  `json:"checks"`
	CommitHooks     bool     `json:"commitHooks"`
	Sandbox         Sandbox  `json:"sandbox,omitzero"`
	// Auditor names the participant whose provider settings the audit uses.
	Auditor     string  `json:"auditor,omitzero"`
	Checkpoints bool    `json:"checkpoints"`
	MaxFileMB   float64 `json:"maxFileMB"`

	// Pool names the accounts that work may move to, besides the participants' own.
	Pool                 []string `json:"pool"`
	ReserveWeeklyPercent float64  `json:"reserveWeeklyPercent"`
	AllowOverage         bool     `json:"allowOverage"`
	// MaxCostUSD is zero for no limit.
	MaxCostUSD      float64 `json:"maxCostUsd,omitzero"`
	TurnTimeoutMin  float64 `json:"turnTimeoutMin"`
	StallTimeoutMin float64 `json:"stallTimeoutMin"`

	ContextHandoffPercent float64 `json:"contextHandoffPercent"`
	MaxLimitWaitHours     float64 `json:"maxLimitWaitHours"`
	NotifyCommand         string  `json:"notifyCommand,omitzero"`
	DesktopNotifications  bool    `json:"desktopNotifications"`

	SuspendOnCompletion bool    `json:"suspendOnCompletion"`
	SuspendGraceSec     float64 `json:"suspendGraceSec"`

	MaxLanes          int      `json:"maxLanes"`
	LaneCopy          []string `json:"laneCopy,omitzero"`
	LaneSetup         string   `json:"laneSetup,omitzero"`
	Succession        []string `json:"succession,omitzero"`
	SecondReviewPaths []string `json:"secondReviewPaths,omitzero"`
	ShareLeadAccount  bool     `json:"shareLeadAccount"`
	MergeVia          MergeVia `json:"mergeVia"`
	AskTimeoutMin     float64  `json:"askTimeoutMin"`
	Repos             []string `json:"repos,omitzero"`
}

// DefaultConfig is the config of a project that sets nothing.
func DefaultConfig() Config {
	return Config{
		GateMode:             GateModeGated,
		MaxTalkTurns:         8,
		MaxAcceptChecks:      3,
		WaitBaseSec:          30,
		WaitMaxSec:           900,
		MaxWaitMin:           240,
		MaxTurns:             200,
		TurnTimeoutMin:       120,
		StallTimeoutMin:      20,
		CommitHooks:          true,
		Checkpoints:          true,
		MaxFileMB:            50,
		DesktopNotifications: true,
		SuspendGraceSec:      120,

		ContextHandoffPercent: 60,
		MaxLimitWaitHours:     24,

		ReserveWeeklyPercent: 5,

		MaxLanes:      4,
		MergeVia:      MergeLocal,
		AskTimeoutMin: 10,
	}
}

// DefaultCheckTimeoutMin applies to a check that sets no timeoutMin.
const DefaultCheckTimeoutMin = 30

// Check is one of the user's commands that must pass before an audit.
type Check struct {
	Name string `json:"name"`
	Run  string `json:"run"`
	// Expect is a regular expression that the output must match.
	Expect string `json:"expect,omitzero"`
	// Quiet lets the check pass with no output.
	Quiet      bool    `json:"quiet,omitzero"`
	TimeoutMin float64 `json:"timeoutMin,omitzero"`
	Metric     Metric  `json:"metric,omitzero"`
}

// Metric is a figure in a check's output that must not get worse.
type Metric struct {
	// Pattern is a regular expression; its first group is the figure.
	Pattern string `json:"pattern"`
	// Better is "lower" or "higher".
	Better string `json:"better"`
	// Tolerance is in the figure's own unit. The larger of the two applies.
	Tolerance        float64 `json:"tolerance,omitzero"`
	TolerancePercent float64 `json:"tolerancePercent,omitzero"`
}
