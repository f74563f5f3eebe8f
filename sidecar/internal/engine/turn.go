package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/providers"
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
	session  agent.Session
	// sessionOpened is nil for a turn whose session is never resumed.
	sessionOpened func(agent.Session)

	// mu gives the tools and the provider the ledger and the repository, one at a time.
	mu     sync.Mutex
	posted chan struct{}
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
		engine: e, settings: settings, posted: make(chan struct{}),
		launch: protocol.Launch{Name: name, Role: role, Provider: settings.Provider, Model: settings.Model, Account: settings.AccountName()},
	}
}

// run launches the agent, waits until it is gone, and records how the turn
// ended. Afterwards t.session is the one to resume.
func (t *turn) run(ctx context.Context) (protocol.Outcome, error) {
	if err := t.ledger.Record(protocol.Entry{Launch: &t.launch}); err != nil {
		return "", err
	}
	t.emit(protocol.Event{Type: protocol.EventTurnStart, From: t.launch.Name, Text: t.why})
	began, fresh := time.Now(), t.session.ID == ""
	result, err := t.runAgent(ctx)
	t.session = result.Session
	result.Usage = t.withStreamedCost(result.Usage)

	end := protocol.TurnEnd{Usage: result.Usage, Seconds: time.Since(began).Round(time.Millisecond).Seconds()}
	end.ContextPercent = result.ContextPercent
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
	case t.overran(result.Usage) != "":
		end.Outcome, err = t.overran(result.Usage), nil
		if end.Outcome == t.limits.reached.outcome {
			end.Problem = fmt.Sprintf("It was ended, as %s.", t.limits.reached)
		}
	case failed:
		end.Outcome, err = protocol.OutcomeFailed, &providerFailure{t.launch.Name, failure}
		end.LostTurn, end.Problem = t.lostTurn(failure, fresh), t.quote(failure.Error(), problemChars)
	case err != nil || t.fault != nil:
		end.Outcome, end.Problem = protocol.OutcomeFailed, t.quote(cmp.Or(t.fault, err).Error(), problemChars)
	default:
		end.Outcome, end.Problem = protocol.OutcomeSilent, t.quote(t.output.after(result.Exit), problemChars)
	}
	if t.fault != nil {
		err = t.fault
	}
	if stored := t.ledger.Record(protocol.Entry{TurnEnd: &end}); stored != nil {
		return "", stored
	}
	t.emit(protocol.Event{Type: protocol.EventTurnEnd, From: t.launch.Name, Text: string(end.Outcome), Usage: end.Usage})
	if end.LostTurn != nil && t.fault == nil {
		err = t.reportLost(*end.LostTurn, failure)
	}
	return end.Outcome, err
}

// runAgent is the one place where an agent is launched.
func (t *turn) runAgent(ctx context.Context) (agent.Result, error) {
	if err := t.checkpointAfterRest(ctx); err != nil {
		return agent.Result{Session: t.session}, err
	}
	leave, err := t.enter(ctx)
	defer leave()
	if err != nil {
		return agent.Result{Session: t.session}, err
	}
	detach, err := t.attachBrowser(ctx)
	if err != nil {
		return agent.Result{Session: t.session}, err
	}
	defer detach()
	ctx, t.abort = context.WithCancel(ctx)
	defer t.endPermits()
	defer t.abort()
	ctx, unlimit := t.limit(ctx)
	defer unlimit()
	defer t.listen(ctx)()
	defer t.watchCapacity(ctx)()
	defer t.collectExamMeanwhile()()
	life, end := context.WithCancel(ctx)
	t.life = life
	defer end()
	server, err := tools.Serve(ctx, t.Run.Dir, t.role.Tools...)
	if err != nil {
		return agent.Result{Session: t.session}, err
	}
	defer server.Close()
	defer end() // first, as Close waits for an approved action

	launcher := server.Launcher(t.Bin)
	variables := map[string]string{
		protocol.EnvBin:         t.Bin,
		protocol.EnvParticipant: t.launch.Name,
		protocol.EnvRole:        string(t.role.Name),
		protocol.EnvModel:       t.settings.Model,
		protocol.EnvEffort:      t.settings.Effort,
		protocol.EnvAccount:     t.launch.Account,
	}
	maps.Copy(variables, launcher.Env)
	if err := t.addPort(variables); err != nil {
		return agent.Result{Session: t.session}, err
	}
	shell, readDirs := t.shell(variables), t.readDirs()
	return providers.On(t.Providers(t.settings.Provider), t.accountOf(t.settings)).Run(ctx, agent.Turn{
		Dir: t.place.dir, GitDirs: t.place.gitDirs, ReadDirs: readDirs, Sandbox: t.confinement(ctx, shell, readDirs, server),
		Program: t.settings.Command, Env: shell.Environ(t.place.dir),
		Model: t.settings.Model, Effort: t.settings.Effort, AllowedServers: t.team.Config.AllowedServers,
		Brief: t.brief(), Prompt: t.role.Prompt, Session: t.session, Private: t.place.private, Tools: launcher,
		MaxCostUSD: t.limits.costUSD, Price: t.priceList(), Heard: t.agentHeard,
		Measured: t.keepReading, ContextFilled: t.watch.contextFilled, Interjections: t.listening.interjections,
		Posted: t.posted, Started: t.agentStarted, SessionOpened: t.sessionOpened, Emit: t.agentActed,
		Permit: func(request agent.Request) error { return t.permit(ctx, request) },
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
	t.emit(event)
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
func (t *turn) conclude(post protocol.Post) (protocol.Post, error) {
	post.Text = t.forTheTeam(post.Text)
	if t.role.Name == protocol.RoleAudit && post.Review != nil {
		post.Review.Screenshots = t.keepScreenshots()
	}
	post, err := t.ledger.Post(post)
	if t.must(err) == nil {
		close(t.posted)
	}
	return post, err
}

// inTurn runs a tool's handler under mu, unless the turn is over.
func inTurn[Args any](t *turn, handle tools.Handler[Args]) tools.Handler[Args] {
	return func(ctx context.Context, args Args) (string, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.limits.heard.Store(true)
		if err := errors.Join(ctx.Err(), t.fault, t.state.InTurn()); err != nil {
			return "", err
		}
		return handle(ctx, args)
	}
}
