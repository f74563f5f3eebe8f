// Package engine is one run's loop: it asks the rules for the next step and
// carries it out, storing each fact before it acts on it. It knows no vendor,
// and hears from the user only through the inbox.
package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// Options are what a run takes from the process that hosts it.
type Options struct {
	Run runs.Run
	// Bin is AutoDev's own binary, through which agents reach their tools.
	Bin string
	// Env is the user's environment, which agents and checks inherit.
	Env       []string
	Providers func(protocol.Provider) agent.Provider
	// Started is called once the run has its baseline.
	Started func()
	// Alert, if set, tells the user of something that does not stop the run. It must not wait.
	Alert func(protocol.Alert)
	// Reader, if set, asks an account's program for a reading.
	Reader func(team protocol.Team, env []string) capacity.Reader
}

// Machine knows this machine's accounts, and reads them with the team's programs.
func (o Options) Machine(team protocol.Team) capacity.Machine {
	machine := capacity.Machine{Home: o.Run.Project.Home(), Env: o.Env}
	if o.Reader != nil {
		machine.Read = o.Reader(team, o.Env)
	}
	return machine
}

// Tell alerts the user, if this process can.
func (o Options) Tell(alert protocol.Alert) {
	if o.Alert != nil {
		o.Alert(alert)
	}
}

// TellOfNotice alerts the user to a post that has been stored, if it is a notice.
func (o Options) TellOfNotice(status protocol.Status, post protocol.Post) {
	if notice := post.Notice; notice != nil {
		next := "autodev answer " + protocol.NoticeID(post.Seq) + ` "your answer"`
		o.Tell(protocol.Alert{Kind: protocol.AlertNotice, Status: status, Text: notice.From + " tells you: " + notice.Text, Options: post.Options, Next: next})
	}
}

type engine struct {
	Options
	*journal.Feed
	driver  Driver
	ledger  *ledger.Ledger
	state   *rules.State
	prompts prompt.Templates

	inbox        journal.Inbox
	inboxChanged <-chan struct{}
	// inboxChangedInStep passes the same news on to the turn under way.
	inboxChangedInStep alarm.Wakeup
	// root is the project's folder as the engine found it.
	root fs.FileInfo
	// stepMark is in the environment of all that the current step starts.
	stepMark string

	// These are read again before each step.
	job         Job
	team        protocol.Team
	budget      rules.Budget
	machine     capacity.Machine
	pool        capacity.Pool
	repo        *repo.Repo
	repoOptions repo.Options

	// toldOfSecrets holds the refusals that checkLeftOutSecrets has made, and the IDs of the credentials that agents have been told of.
	toldOfSecrets []string
	copying       copying
	corrections   keptCorrections
	// exam is nil unless the examiner has been launched, and its result is yet to be stored.
	exam *exam
	// lastBase is what base has last returned. The examiner's engine has the run's.
	lastBase dated
}

// Drive takes steps until the run stops. An error has also been recorded as the
// run's status, if the disk allowed. When ctx ends the status stays active, as
// after a crash, so that the run can be relaunched.
func Drive(ctx context.Context, l *ledger.Ledger, options Options, driver Driver) error {
	return newEngine(l, options).drive(ctx, driver)
}

func (e *engine) drive(ctx context.Context, driver Driver) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	e.driver = driver
	defer e.closeRepo()

	err := e.start(ctx)
	if err == nil {
		err = errors.Join(e.loop(ctx), e.endExam())
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	err = cmp.Or(e.checkRoot(), err) // whatever failed, that is why
	failed := protocol.StatusChange{Status: protocol.Errored, Reason: err.Error(), Next: "autodev start"}
	if off, ok := errors.AsType[rules.OffBranch](err); ok {
		failed = protocol.StatusChange(off)
	} else if errors.Is(err, repo.ErrMissingObject) {
		failed.Reason += ". The repository has lost what this run needs: put the old .git back, or begin afresh with `autodev new-run`."
	}
	return errors.Join(err, e.setStatus(failed))
}

func newEngine(l *ledger.Ledger, options Options) *engine {
	root, _ := os.Stat(options.Run.Project.Root) // opening the checkout reports a missing one
	return &engine{Options: options, Feed: l.Feed, ledger: l, state: l.State, prompts: prompt.Load(), inbox: options.Run.Inbox(), root: root}
}
