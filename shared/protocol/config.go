package protocol

import (
	_ "embed"
	"fmt"
	"reflect"
)

// Schema is the JSON Schema of this package, which holds its comments. An editor shows a key's from here.
//
//go:embed protocol.schema.json
var Schema string

// Defaults is a T whose fields hold the values of their `default` tags.
func Defaults[T any]() (filled T) {
	for field, value := range reflect.ValueOf(&filled).Elem().Fields() {
		if tag := field.Tag.Get("default"); tag != "" {
			if _, err := fmt.Sscan(tag, value.Addr().Interface()); err != nil {
				panic("the default of " + field.Name + ": " + err.Error())
			}
		}
	}
	return filled
}

// DefaultConfig is the config of a project that sets nothing.
func DefaultConfig() Config { return Defaults[Config]() }

// Config is .autodev/config.json with its defaults filled in. Each field is a key:
// its comment is the key's documentation, and config.Key explains its tags.
type Config struct {
	// Commands that must pass before the audit.
	Checks []Check `json:"checks"`
	// The participant whose provider settings the audit uses; by default, one on another provider than the author's.
	Auditor string `json:"auditor,omitzero" valid:"participant"`
	// The participant whose provider settings the examiner uses, or `false` for no criteria; by default the auditor, unless that is a `command`.
	Examiner string `json:"examiner,omitzero" valid:"participant" off:"false"`
	// Rejections, by the checks, the proofs or the audit, after which the run pauses.
	MaxAcceptChecks int `json:"maxAcceptChecks" default:"3"`
	// For a gate that no pattern matches: `gated` stops the run to ask you, `auto` approves.
	GateMode GateMode `json:"gateMode" default:"gated" choices:"gated auto"`
	// Patterns that deny a gate or a shell command, wherever they match in it.
	GateAutoDeny []string `json:"gateAutoDeny"`
	// Patterns that approve a gate, if they match the whole of every command in its action.
	GateAutoApprove []string `json:"gateAutoApprove"`
	// MCP servers and connectors whose tools need no gate. Of any other, only those that are marked read-only run without one.
	AllowedServers []string `json:"allowedServers,omitzero"`
	// What agents and checks may reach beyond the sandbox's defaults.
	Sandbox Sandbox `json:"sandbox,omitzero"`
	// Turns, audits included, after which the run pauses.
	MaxTurns int `json:"maxTurns" default:"200"`
	// US dollars, estimated at list prices, after which the run pauses.
	MaxCostUSD float64 `json:"maxCostUsd,omitzero" min:"0.001"`
	// Runs that work at once. The queue starts no more.
	MaxRuns int `json:"maxRuns" default:"2"`
	// US dollars that the queue's runs may spend together, after which they pause and no more start.
	QueueCostUSD float64 `json:"queueCostUsd,omitzero" min:"0.001"`
	// What models cost, in place of AutoDev's table: each has `model`, `input`, `cached` and `output`, in US dollars per million tokens.
	Prices []Price `json:"prices,omitzero"`
	// Minutes after which a turn is ended.
	TurnTimeoutMin float64 `json:"turnTimeoutMin" default:"120" valid:"minutes"`
	// Minutes with no output, and no command running, after which a turn is ended.
	StallTimeoutMin float64 `json:"stallTimeoutMin" default:"20" valid:"minutes"`
	// Turns with no credited work before the team must work or ask you.
	MaxTalkTurns int `json:"maxTalkTurns" default:"8"`
	// Seconds that a first wait lasts; each further wait in a row doubles it.
	WaitBaseSec float64 `json:"waitBaseSec" default:"30" valid:"seconds"`
	// Seconds that one wait lasts at most.
	WaitMaxSec float64 `json:"waitMaxSec" default:"900" valid:"seconds"`
	// Minutes of waiting in a row after which the run pauses.
	MaxWaitMin float64 `json:"maxWaitMin" default:"240" valid:"minutes"`
	// Whether agents' work must pass the repository's pre-commit hook.
	CommitHooks bool `json:"commitHooks" default:"true"`
	// Whether uncommitted work is committed as a baseline when a run starts, and a checkpoint is kept after each turn that changes files.
	Checkpoints bool `json:"checkpoints" default:"true"`
	// Size in megabytes past which an untracked file is left out of baselines and snapshots.
	MaxFileMB float64 `json:"maxFileMB" default:"50" min:"0.001" max:"1e6"`
	// Accounts that work may move to, besides the participants' own.
	Pool []string `json:"pool" valid:"account"`
	// An account counts as spent once only this much of a weekly window is left.
	ReserveWeeklyPercent float64 `json:"reserveWeeklyPercent" default:"5" max:"100"`
	// Whether work may go on when an account's plan is used up and requests are paid for.
	AllowOverage bool `json:"allowOverage"`
	// How full, in percent, an agent's context gets before it hands off to a fresh session.
	ContextHandoffPercent float64 `json:"contextHandoffPercent" default:"60" min:"1" max:"100"`
	// Hours that the run sleeps for a usage limit to reset; if the reset is later, it pauses.
	MaxLimitWaitHours float64 `json:"maxLimitWaitHours" default:"24" max:"8760"`
	// A shell command that gets one JSON event on stdin whenever the run needs you or ends.
	NotifyCommand string `json:"notifyCommand,omitzero"`
	// Whether those events are also shown on the desktop, where there is one.
	DesktopNotifications bool `json:"desktopNotifications" default:"true"`
	// Whether the machine is suspended when the run ends or stops for you.
	SuspendOnCompletion bool `json:"suspendOnCompletion"`
	// Seconds before that suspend, in which `autodev stop` cancels it.
	SuspendGraceSec float64 `json:"suspendGraceSec" default:"120" valid:"seconds"`
	// Logins whose comments on issues and pull requests count, besides those with write access. A bot's ends in `[bot]`.
	Reviewers []string `json:"reviewers,omitzero" valid:"line"`
	// Hours for which a pull request is tended once it is open.
	TendHours float64 `json:"tendHours" default:"72" min:"0.001" max:"8760"`
	// Seconds between two looks at a pull request.
	TendPollSec float64 `json:"tendPollSec" default:"60" valid:"seconds"`
	// Lanes of a swarm that run at once.
	MaxLanes int `json:"maxLanes" default:"4"`
	// Whether lanes may use the lead's account and its deputy's, and share accounts up to `maxLanes`.
	ShareLeadAccount bool `json:"shareLeadAccount"`
	// More files and folders, with wildcards, to copy into each worktree, whatever their size or kind. Dependencies and `.env` are copied without it.
	LaneCopy []string `json:"laneCopy,omitzero" valid:"inside"`
	// A shell command that runs in each new worktree, after the copying: a lane's, a `--worktree` run's or a scratch copy.
	LaneSetup string `json:"laneSetup,omitzero"`
	// How a lane's work lands: `local` merges it, `pr` pushes its branch and opens a pull request.
	MergeVia MergeVia `json:"mergeVia" default:"local" choices:"local pr"`
	// Patterns, as in `.gitignore`, of files whose changes need a second reviewer from another provider.
	SecondReviewPaths []string `json:"secondReviewPaths,omitzero" valid:"line"`
	// Who leads next, in order: participants, tasks, or accounts as `@name`.
	Succession []string `json:"succession,omitzero" valid:"line"`
	// Minutes after which an ask between agents expires.
	AskTimeoutMin float64 `json:"askTimeoutMin" default:"10" valid:"minutes"`
	// Other repositories that a task may name.
	Repos []string `json:"repos,omitzero" valid:"line"`
}

// Price is what a model costs.
type Price struct {
	// The model's name, as its provider gives it.
	Model string `json:"model" required:"true" valid:"line"`
	// US dollars for a million tokens of input.
	Input float64 `json:"input" required:"true"`
	// US dollars for a million tokens that are read from the cache; by default, as for input.
	Cached float64 `json:"cached,omitzero"`
	// US dollars for a million tokens of output.
	Output float64 `json:"output" required:"true"`
}

// DefaultCheckTimeoutMin applies to a check that sets no timeoutMin.
const DefaultCheckTimeoutMin = 30

// Check is one of the user's commands that must pass before an audit.
type Check struct {
	// What the thread calls the check; no two are the same.
	Name string `json:"name" required:"true" valid:"line"`
	// A shell command, run in the project's folder.
	Run string `json:"run" required:"true"`
	// A regular expression that the output must match somewhere.
	Expect string `json:"expect,omitzero" valid:"regexp"`
	// Lets the check pass with no output, or with no test run.
	Quiet bool `json:"quiet,omitzero"`
	// Minutes after which the check is ended, and fails.
	TimeoutMin float64 `json:"timeoutMin,omitzero" valid:"minutes"`
	// A figure in the output that must not get worse.
	Metric Metric `json:"metric,omitzero"`
}

// Metric is a figure in a check's output that must not get worse.
type Metric struct {
	// A regular expression whose first group is the figure, in the last line that it matches.
	Pattern string `json:"pattern" required:"true" valid:"regexp"`
	// Which way the figure improves: `lower` or `higher`.
	Better string `json:"better" required:"true" choices:"lower higher"`
	// How much worse the figure may be, in its own unit.
	Tolerance float64 `json:"tolerance,omitzero" max:"1e18"`
	// The same in percent of the base's figure; the larger of the two applies.
	TolerancePercent float64 `json:"tolerancePercent,omitzero"`
}
