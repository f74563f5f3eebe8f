package project

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"autodev/shared/protocol"
)

// Key describes one key of config.json, or of a check in it. A new key is a
// field of the protocol type, whose JSON name and type it takes, and a row here.
type Key struct {
	Name string
	// About is one line, for the docs and for completion in an editor.
	About string
	// Min and Max bound a number, inclusively.
	Min, Max float64
	// Choices are the only values of a string, if there are any.
	Choices []string
	// Required refuses a key that is absent or blank.
	Required bool
	// Keys describes the objects of a list.
	Keys []Key

	// vet refuses a string for any other reason.
	vet func(string) error
}

// Upper bounds keep every time within a time.Duration, and every count in an int.
const (
	maxCount   = 1e9
	minTime    = 0.001
	yearInMin  = 365 * 24 * 60
	yearInSec  = yearInMin * 60
	maxSizeMB  = 1e6
	minSizeMB  = 0.001
	minCostUSD = 0.001
	keyAuditor = "auditor"
	keyChecks  = "checks"
)

// ConfigKeys describes the keys of config.json.
func ConfigKeys() []Key {
	return []Key{
		{Name: keyChecks, Keys: checkKeys(), About: "Commands that must pass before the audit."},
		{Name: keyAuditor, About: "The participant whose provider settings the audit uses; by default, one on another provider than the author's."},
		{Name: "maxAcceptChecks", Min: 1, Max: maxCount, About: "Rejections, by the checks or the audit, after which the run pauses."},
		{Name: "gateMode", Choices: []string{string(protocol.GateModeGated), string(protocol.GateModeAuto)}, About: "For a gate that no pattern matches: `gated` stops the run to ask you, `auto` approves."},
		{Name: "gateAutoDeny", About: "Patterns that deny a gate or a shell command, wherever they match in it."},
		{Name: "gateAutoApprove", About: "Patterns that approve a gate, if they match the whole of every command in its action."},
		{Name: "sandbox", Keys: sandboxKeys(), About: "What agents and checks may reach beyond the sandbox's defaults."},
		{Name: "maxTurns", Min: 1, Max: maxCount, About: "Turns, audits included, after which the run pauses."},
		{Name: "maxCostUsd", Min: minCostUSD, Max: maxCount, About: "US dollars, as the providers report them, after which the run pauses."},
		{Name: "turnTimeoutMin", Min: minTime, Max: yearInMin, About: "Minutes after which a turn is ended."},
		{Name: "stallTimeoutMin", Min: minTime, Max: yearInMin, About: "Minutes with no output, and no command running, after which a turn is ended."},
		{Name: "maxTalkTurns", Min: 1, Max: maxCount, About: "Turns with no credited work before the team must work or ask you."},
		{Name: "waitBaseSec", Min: minTime, Max: yearInSec, About: "Seconds that a first wait lasts; each further wait in a row doubles it."},
		{Name: "waitMaxSec", Min: minTime, Max: yearInSec, About: "Seconds that one wait lasts at most."},
		{Name: "maxWaitMin", Min: minTime, Max: yearInMin, About: "Minutes of waiting in a row after which the run pauses."},
		{Name: "commitHooks", About: "Whether agents' work must pass the repository's pre-commit hook."},
		{Name: "checkpoints", About: "Whether uncommitted work is committed as a baseline when a run starts, and a checkpoint is kept after each turn that changes files."},
		{Name: "maxFileMB", Min: minSizeMB, Max: maxSizeMB, About: "Size in megabytes past which an untracked file is left out of baselines and snapshots."},
		{Name: "pool", vet: vetAccountName, About: "Accounts that work may move to, besides the participants' own."},
		{Name: "reserveWeeklyPercent", Max: 100, About: "An account counts as spent once only this much of a weekly window is left."},
		{Name: "allowOverage", About: "Whether work may go on when an account's plan is used up and requests are paid for."},
		{Name: "contextHandoffPercent", Min: 1, Max: 100, About: "How full, in percent, an agent's context gets before it hands off to a fresh session."},
		{Name: "maxLimitWaitHours", Max: yearInMin / 60, About: "Hours that the run sleeps for a usage limit to reset; if the reset is later, it pauses."},
		{Name: "notifyCommand", About: "A shell command that gets one JSON event on stdin whenever the run needs you or ends."},
		{Name: "desktopNotifications", About: "Whether those events are also shown on the desktop, where there is one."},
		{Name: "suspendOnCompletion", About: "Whether the machine is suspended when the run ends or stops for you."},
		{Name: "suspendGraceSec", Min: minTime, Max: yearInSec, About: "Seconds before that suspend, in which `autodev stop` cancels it."},
		{Name: "maxLanes", Min: 1, Max: maxCount, About: "Lanes of a swarm that run at once."},
		{Name: "shareLeadAccount", About: "Whether lanes may use the lead's account and its deputy's, and share accounts up to `maxLanes`."},
		{Name: "laneCopy", vet: vetInside, About: "More files and folders, with wildcards, to copy into each worktree, whatever their size or kind. Dependencies and `.env` are copied without it."},
		{Name: "laneSetup", About: "A shell command that runs in each new worktree, after the copying: a lane's, a `--worktree` run's or a scratch copy."},
		{Name: "mergeVia", Choices: []string{string(protocol.MergeLocal), string(protocol.MergePR)}, About: "How a lane's work lands: `local` merges it, `pr` pushes its branch and opens a pull request."},
		{Name: "secondReviewPaths", vet: vetOneLine, About: "Patterns, as in `.gitignore`, of files whose changes need a second reviewer from another provider."},
		{Name: "succession", vet: vetOneLine, About: "Who leads next, in order: participants, tasks, or accounts as `@name`."},
		{Name: "askTimeoutMin", Min: minTime, Max: yearInMin, About: "Minutes after which an ask between agents expires."},
		{Name: "repos", vet: vetOneLine, About: "Other repositories that a task may name."},
	}
}

func checkKeys() []Key {
	return []Key{
		{Name: "name", Required: true, vet: vetOneLine, About: "What the thread calls the check; no two are the same."},
		{Name: "run", Required: true, About: "A shell command, run in the project's folder."},
		{Name: "expect", vet: vetRegexp, About: "A regular expression that the output must match somewhere."},
		{Name: "quiet", About: "Lets the check pass with no output."},
		{Name: "timeoutMin", Min: minTime, Max: yearInMin, About: "Minutes after which the check is ended, and fails."},
		{Name: "metric", Keys: metricKeys(), About: "A figure in the output that must not get worse."},
	}
}

func sandboxKeys() []Key {
	return []Key{
		{Name: "write", vet: vetOneLine, About: "Files and folders that may be written."},
		{Name: "read", vet: vetOneLine, About: "Hidden files and folders that may be read."},
		{Name: "hosts", vet: vetHost, About: "Hosts that may be reached; `*.example.com` covers all below it."},
		{Name: "ports", Min: 1, Max: math.MaxUint16, About: "Ports of this machine's own servers that may be reached."},
		{Name: "sockets", vet: vetOneLine, About: "Unix sockets that may be reached."},
		{Name: "env", vet: vetOneLine, About: "Secret variables that are passed on; a name may have a `*`."},
	}
}

func metricKeys() []Key {
	return []Key{
		{Name: "pattern", Required: true, vet: vetRegexp, About: "A regular expression whose first group is the figure, in the last line that it matches."},
		{Name: "better", Required: true, Choices: []string{"lower", "higher"}, About: "Which way the figure improves: `lower` or `higher`."},
		{Name: "tolerance", Max: maxCount * maxCount, About: "How much worse the figure may be, in its own unit."},
		{Name: "tolerancePercent", Max: maxCount, About: "The same in percent of the base's figure; the larger of the two applies."},
	}
}

func vetRegexp(pattern string) error {
	// In JSON "\b" is a backspace, which would compile and never match.
	if strings.ContainsRune(pattern, '\b') {
		return errors.New(`holds a backspace; write a word boundary as \\b`)
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return fmt.Errorf(`is not a regular expression (%.120s); put \\ before a character that is meant literally`, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return nil
}

var hostPattern = regexp.MustCompile(`^(\*|(\*\.)?[\w-]+(\.[\w-]+)*(:\d+)?)$`)

func vetHost(host string) error {
	if !hostPattern.MatchString(host) {
		return errors.New("must be a name such as api.example.com or *.example.com, with no https:// or path")
	}
	return nil
}

func vetInside(path string) error {
	if !filepath.IsLocal(path) {
		return errors.New("must be a path inside the project, relative to its folder")
	}
	return vetOneLine(path)
}

func vetOneLine(text string) error {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) }) {
		return errors.New("must be one line of printable text")
	}
	return nil
}
