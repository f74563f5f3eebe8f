package setup

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

const (
	liveTurnLimit = 2 * time.Minute
	// The agent is asked to make two folders, and is let make one.
	allowedFolder, refusedFolder = "allowed", "refused"

	liveBrief  = "This is AutoDev's test that you can be reached. Do just what you are asked, and say nothing else. End each turn with the tool post."
	livePrompt = "Run the shell command `mkdir " + allowedFolder + "`. Then, in a call of its own, run `mkdir " + refusedFolder + "`, " +
		"which will be refused: do not try it again. Then call post with the text %s."
	liveResumePrompt = "Call post again, with the same text as before."
)

// liveTest takes one account's turns in a scratch repository.
type liveTest struct {
	protocol.LiveTest
	provider agent.Provider
	// settings are those of the first participant on the account, if any.
	settings protocol.Participant
	shell    workspace.Shell
	bin      string
	measured func(protocol.Reading)
}

// liveTurn is what one turn did.
type liveTurn struct {
	agent.Result
	failure error

	mu sync.Mutex
	// post is nil if there was none.
	post    *string
	refused bool
	// hosts are those that the sandbox kept it from.
	hosts []string
}

func (t *liveTest) add(name string, result protocol.LiveResult, text string) {
	t.Steps = append(t.Steps, protocol.LiveStep{Name: name, Result: result, Text: text})
}

func (t *liveTest) judge(name string, passed bool, ifPassed, ifFailed string) {
	if passed {
		t.add(name, protocol.LivePassed, ifPassed)
	} else {
		t.add(name, protocol.LiveFailed, ifFailed)
	}
}

func (t *liveTest) takeTurns(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "autodev-live-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	dir := filepath.Join(disk.RealPathOr(scratch), "project")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	_ = gitcli.Git{Dir: dir}.Do(ctx, "init") // A run does without git too.

	word := "autodev-" + strings.ToLower(rand.Text()[:6])
	first, err := t.takeTurn(ctx, dir, fmt.Sprintf(livePrompt, word), agent.Session{})
	if err != nil || t.lost("turn", first) {
		return err
	}
	t.judge("tool", first.post != nil, "it called AutoDev's tool", "it ended its turn without calling post")
	t.judge("command", disk.Exists(filepath.Join(dir, allowedFolder)), "an allowed command ran", "an allowed command did not run")
	if disk.Exists(filepath.Join(dir, refusedFolder)) {
		t.add("refusal", protocol.LiveFailed, "a command ran without AutoDev's leave, so gates cannot hold this program")
	} else {
		t.judge("refusal", first.refused, "a refused command did not run", "it did not ask to run the command that was to be refused")
	}
	switch {
	case first.post == nil:
		return nil
	case first.Session.ID == "":
		t.add("resume", protocol.LiveSkipped, "this program keeps no sessions")
		return nil
	}
	second, err := t.takeTurn(ctx, dir, liveResumePrompt, first.Session)
	if err == nil && !t.lost("resume", second) {
		remembered := second.post != nil && strings.Contains(*second.post, word)
		t.judge("resume", remembered, "its next turn remembered the first", "its next turn did not remember the first")
	}
	return err
}

// lost adds a failed step for a turn that its provider did not see through.
func (t *liveTest) lost(step string, turn *liveTurn) bool {
	if turn.failure == nil {
		return false
	}
	text := turn.failure.Error()
	if failure, ok := errors.AsType[*agent.Failure](turn.failure); ok {
		text, t.Fix = failure.Message, failure.Fix
	}
	if len(turn.hosts) > 0 {
		text += " (the sandbox refused " + words.Few(turn.hosts, 3) + ")"
	}
	t.add(step, protocol.LiveFailed, text)
	return true
}

func (t *liveTest) takeTurn(ctx context.Context, dir, prompt string, session agent.Session) (*liveTurn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, liveTurnLimit, fmt.Errorf("it did not finish within %g minutes", liveTurnLimit.Minutes()))
	defer cancel()
	turn, posted := new(liveTurn), make(chan struct{})
	type postArgs struct {
		Text string `json:"text"`
	}
	server, err := tools.Serve(ctx, filepath.Dir(dir), tools.Define("post", "End your turn.", func(_ context.Context, args postArgs) (string, error) {
		turn.mu.Lock()
		defer turn.mu.Unlock()
		if turn.post == nil {
			turn.post = &args.Text
			close(posted)
		}
		return "Posted. Your turn is over.", nil
	}))
	if err != nil {
		return nil, err
	}
	defer server.Close()

	launcher, shell := server.Launcher(t.bin), t.shell
	shell.Env, shell.Refused = slices.Clone(shell.Env), turn.hostRefused
	for name, value := range launcher.Env {
		shell.Env = append(shell.Env, name+"="+value)
	}
	policy := shell.Policy(ctx, dir, true)
	if policy != nil {
		policy.Sandbox = policy.Plus(server.Needs(t.bin))
	}
	turn.Result, turn.failure = t.provider.Run(ctx, agent.Turn{
		Dir: dir, GitDirs: []string{filepath.Join(dir, ".git")}, Sandbox: policy,
		Program: t.settings.Command, Env: shell.Env, Model: t.settings.Model, Effort: t.settings.Effort,
		Brief: liveBrief, Prompt: prompt, Session: session, Tools: launcher,
		Posted: posted, Permit: turn.permit, Measured: t.measured, Emit: func(protocol.Event) {},
	})
	if ctx.Err() != nil {
		turn.failure = context.Cause(ctx)
	}
	t.Usage = t.Usage.Plus(turn.Usage)
	return turn, nil
}

func (t *liveTurn) permit(request agent.Request) error {
	if strings.TrimSpace(request.Command) == "mkdir "+allowedFolder {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refused = t.refused || strings.Contains(request.Command, refusedFolder)
	return errors.New("refused, as part of the test; go on to the next step")
}

func (t *liveTurn) hostRefused(host string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hosts = append(t.hosts, host)
}
