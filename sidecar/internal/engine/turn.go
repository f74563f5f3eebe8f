package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/secret"
	"autodev/sidecar/internal/words"
)

// feedChars bounds what the feed keeps of one piece of an agent's activity.
const feedChars = 4000

// turn is one launch of an agent, in any role.
type turn struct {
	*engine
	launch protocol.Launch
	// why is the reason that the feed gives.
	why string
	// settings says which program takes the turn, and whether it may write.
	settings protocol.Participant
	role     Role
	place    place
	// session is the one that it resumes, if any.
	session agent.Session
	// keepSession stores the session that the next turn may resume. A judge's stores nothing.
	keepSession func(agent.Session) error

	// mu gives the tools and the provider the ledger and the repository, one at a time.
	mu     sync.Mutex
	posted chan struct{}
	// conclusion is the post that has ended the turn.
	conclusion protocol.Post
	// letThrough holds the gated commands that have been let through.
	letThrough []string
	// matched holds the typed commands that a pattern has approved, and that wait for run_approved.
	matched   []rules.Approval
	offers    int
	agentGone bool
	// life ends as soon as the agent is gone, or is to be ended.
	life context.Context
	// abort ends the agent when the run cannot go on; fault is the reason.
	abort     context.CancelFunc
	fault     error
	limits    limits
	watch     watch
	listening listening
	// said is what the agent has sent to the feed.
	said   secret.Stream
	output lastOutput
	// picturesBefore are those that the browser had as the turn began.
	picturesBefore []picture
}

// providerFailure is a turn lost to its provider.
type providerFailure struct {
	name string
	err  *agent.Failure
}

func (f *providerFailure) Error() string { return f.name + ": " + f.err.Error() }

func (e *engine) newTurn(name string, role protocol.Role, settings protocol.Participant) *turn {
	return &turn{
		engine: e, settings: settings, posted: make(chan struct{}), keepSession: func(agent.Session) error { return nil },
		launch:    protocol.Launch{Name: name, Role: role, Provider: settings.Provider, Model: settings.Model, Account: settings.AccountName()},
		listening: listening{interjections: make(chan agent.Interjection, maxInterjections), offered: map[string]bool{}, unread: map[string]bool{}},
		watch:     watch{checkDue: alarm.NewWakeup()},
	}
}

// run launches the agent, waits until it is gone, and records how the turn ended.
func (t *turn) run(ctx context.Context) (protocol.Outcome, error) {
	if err := t.ledger.Record(protocol.Entry{Launch: &t.launch}); err != nil {
		return "", err
	}
	t.Emit(protocol.Event{Type: protocol.EventTurnStart, From: t.launch.Name, Text: t.why})
	began := time.Now()
	result, err := t.runAgent(ctx)
	end := protocol.TurnEnd{Usage: result.Usage, ContextPercent: result.ContextPercent, Seconds: time.Since(began).Round(time.Millisecond).Seconds()}
	end.Usage.CostUSD = cmp.Or(end.Usage.CostUSD, t.state.Turn.Spending.CostUSD) // It may have been ended before it gave its total.
	overspent := t.overspends(end.Usage)
	failure, failed := errors.AsType[*agent.Failure](err)
	switch {
	case t.state.Handoff != nil:
		end.Outcome, err = protocol.OutcomeHandedOff, nil
	case t.state.Turn.Posted:
		end.Outcome, err = protocol.OutcomePosted, nil // what came after the post is beside the point
	case errors.Is(context.Cause(ctx), errSentNow):
		end.Outcome, err = protocol.OutcomeInterrupted, nil
	case ctx.Err() != nil:
		end.Outcome, err = protocol.OutcomeStopped, nil
	case overspent && t.limits.reached.outcome != protocol.OutcomeStopped:
		end.Outcome, err = protocol.OutcomeStopped, nil // It may have kept to the cost limit by itself.
	case t.limits.reached.outcome != "":
		end.Outcome, end.Problem, err = t.limits.reached.outcome, fmt.Sprintf("It was ended, as %s.", t.limits.reached), nil
	case failed:
		end.Outcome, err = protocol.OutcomeFailed, &providerFailure{t.launch.Name, failure}
		end.LostTurn, end.Problem = t.lostTurn(failure), t.quote(failure.Error(), problemChars)
	case err != nil || t.fault != nil:
		end.Outcome, end.Problem = protocol.OutcomeFailed, t.quote(cmp.Or(t.fault, err).Error(), problemChars)
	default:
		end.Outcome, end.Problem = protocol.OutcomeSilent, t.quote(t.output.after(result.Exit), problemChars)
	}
	if stored := t.ledger.Record(protocol.Entry{TurnEnd: &end}); stored != nil {
		return "", stored
	}
	t.Emit(protocol.Event{Type: protocol.EventTurnEnd, From: t.launch.Name, Text: string(end.Outcome), Usage: end.Usage})
	if end.LostTurn != nil && t.fault == nil {
		err = t.reportLost(*end.LostTurn, failure)
	}
	return end.Outcome, errors.Join(cmp.Or(t.fault, err), t.keepSession(result.Session))
}

// runAgent is the one place where an agent is launched.
func (t *turn) runAgent(ctx context.Context) (agent.Result, error) {
	notLaunched := agent.Result{Session: t.session}
	if err := t.checkpointAfterRest(ctx); err != nil {
		return notLaunched, err
	}
	leave, err := t.enter(ctx)
	defer leave()
	if err != nil {
		return notLaunched, err
	}
	detach, err := t.attachBrowser(ctx)
	if err != nil {
		return notLaunched, err
	}
	defer detach()
	ctx, t.abort = context.WithCancel(ctx)
	defer t.endPermits()
	defer t.abort()
	ctx, unlimit := t.limit(ctx)
	defer unlimit()

	var beside sync.WaitGroup
	defer beside.Wait()
	life, end := context.WithCancel(ctx)
	t.life = life
	defer end()
	t.watch.checked.Store(time.Now().Unix())
	beside.Go(t.listen)
	beside.Go(t.watchCapacity)
	beside.Go(t.collectExamMeanwhile)
	server, err := tools.Serve(ctx, t.Run.Dir, t.role.Tools...)
	if err != nil {
		return notLaunched, err
	}
	defer server.Close()
	defer end() // first, as Close waits for an approved action

	launcher := server.Launcher(t.Bin)
	variables, err := t.variables(launcher.Env)
	if err != nil {
		return notLaunched, err
	}
	shell, readDirs := t.shell(variables), t.readDirs()
	return providers.On(t.Providers(t.settings.Provider), t.accountOf(t.settings)).Run(ctx, agent.Turn{
		Dir: t.place.dir, GitDirs: t.place.gitDirs, ReadDirs: readDirs, Sandbox: t.confinement(ctx, shell, readDirs, server),
		Program: t.settings.Command, Env: shell.Environ(t.place.dir),
		Model: t.settings.Model, Effort: t.settings.Effort, AllowedServers: t.team.Config.AllowedServers,
		Brief: t.brief(), Prompt: t.role.Prompt, Session: t.session, Private: t.place.private, Tools: launcher,
		MaxCostUSD: t.budget.LeftUSD(), Price: t.priceList(), Heard: t.agentHeard,
		Measured: t.keepReading, ContextFilled: t.watch.contextFilled, Interjections: t.listening.interjections,
		Posted: t.posted, Started: t.agentStarted, Emit: t.agentActed,
		SessionOpened: func(session agent.Session) { _ = t.keepSession(session) }, // Without it, a crash costs a fresh session.
		Permit:        func(request agent.Request) error { return t.permit(ctx, request) },
	})
}

// agentStarted records the agent, so that the next daemon can end it if this one dies.
func (t *turn) agentStarted(process protocol.Process) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_ = t.must(t.ledger.Record(protocol.Entry{Agent: &process}))
}

func (t *turn) agentActed(event protocol.Event) {
	event.From, event.Text = t.launch.Name, words.Cut(t.said.Mask(t.ledger.Secrets, event.Text), feedChars)
	if event.Type == protocol.EventMessage {
		t.output.add(event.Text)
	}
	t.Emit(event)
	t.notePromptRead(event)
	t.countCost(event)
	t.watch.agentActed()
}

// must ends the turn, and then the run, if err shows that the disk or the
// repository has failed. The caller holds mu.
func (t *turn) must(err error) error {
	if err != nil && t.fault == nil && !errors.Is(err, context.Canceled) {
		t.fault = err
		t.abort()
	}
	return err
}

// conclude stores the post that ends the turn. The caller holds mu.
func (t *turn) conclude(post protocol.Post) (err error) {
	if !t.settings.Writes { // Nobody else has its copy, so paths into that are made relative.
		post.Text = strings.ReplaceAll(post.Text, t.place.dir+string(os.PathSeparator), "")
	}
	if t.role.Name == protocol.RoleAudit && post.Review != nil {
		post.Review.Screenshots = t.keepScreenshots()
	}
	if t.conclusion, err = t.ledger.Post(post); t.must(err) == nil {
		close(t.posted)
	}
	return err
}

// checkOpen returns an error once the turn is over. The caller holds mu.
func (t *turn) checkOpen(ctx context.Context) error {
	return errors.Join(ctx.Err(), t.fault, t.state.InTurn())
}

// inTurn runs a tool's handler under mu, unless the turn is over.
func inTurn[Args any](t *turn, handle tools.Handler[Args]) tools.Handler[Args] {
	return func(ctx context.Context, args Args) (string, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.limits.heard.Store(true)
		if err := t.checkOpen(ctx); err != nil {
			return "", err
		}
		return handle(ctx, args)
	}
}
