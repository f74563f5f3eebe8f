package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// errHoldsSecret completes "the action …". An action must be exactly what runs, so it cannot be masked.
var errHoldsSecret = errors.New("holds a secret, which would be stored and shown as it is; name the variable or the file that has it, as in $API_TOKEN, and not its value")

// learnSecrets comes before anything is started. Each snapshot adds to it.
func (e *engine) learnSecrets(ctx context.Context) error {
	// If the run's own checkout cannot be read, its first snapshot says why.
	if repo.LearnSecretsIn(ctx, e.repoOptions, e.ledger.Secrets, e.Env, e.Run.Project.Root, e.job.Workspace.Dir) != nil {
		return ctx.Err()
	}
	return nil
}

// quote is a text for the feed or the thread, masked and then cut.
func (e *engine) quote(text string, chars int) string {
	return words.Cut(e.ledger.Secrets.Mask(text), chars)
}

// screenPost keeps a done or a gate from taking along a credential that the user has not seen.
// The agent is told first. After that a gate asks the user, and so does the merge of a worktree.
func (t *turn) screenPost(ctx context.Context, post *protocol.Post) error {
	if post.Kind != protocol.Done && post.Kind != protocol.Gate {
		return nil
	}
	if t.ledger.Secrets.Holds(post.Action) {
		return fmt.Errorf("not posted, as the action %w", errHoldsSecret)
	}
	if _, isGrant := rules.GrantIn(post.Action); isGrant {
		return nil
	}
	err := t.screenWork(ctx, post.Action)
	refusal, found := errors.AsType[*workspace.CredentialError](err)
	if !found {
		return err
	}
	isNews := t.noteTold(protocol.CredentialIDs(refusal.Found)...)
	switch w, _ := t.Run.Worktree(); {
	case isNews, post.Kind == protocol.Done && (w == nil || t.job.Workspace.NewWork != nil):
		return fmt.Errorf("not posted, as %w", refusal)
	case post.Kind == protocol.Done:
		post.Text += "\n\nThe work adds a credential, which `autodev merge` will ask about:\n" + words.Credentials(refusal.Found)
	default:
		post.Credentials = refusal.Found
		post.Text = words.LetsCredentialsGo + words.Credentials(refusal.Found) + "\n\n" + post.Text
	}
	return nil
}

// noteTold adds to toldOfSecrets, and reports whether that lacked any of them.
func (e *engine) noteTold(all ...string) (isNews bool) {
	for _, one := range all {
		if !slices.Contains(e.toldOfSecrets, one) {
			e.toldOfSecrets, isNews = append(e.toldOfSecrets, one), true
		}
	}
	return isNews
}

// screenAction comes just before a gated action runs, however it was approved. Any such action may push.
func (t *turn) screenAction(ctx context.Context, action string) error {
	if t.ledger.Secrets.Holds(action) {
		return fmt.Errorf("not run, as the action %w", errHoldsSecret)
	}
	err := t.screenWork(ctx, action)
	if refusal, found := errors.AsType[*workspace.CredentialError](err); found {
		t.noteTold(protocol.CredentialIDs(refusal.Found)...)
		t.Warn("Refused %s, as the work adds a credential: %s", t.launch.Name, words.Credential(refusal.Found[0]))
	}
	if err != nil {
		return fmt.Errorf("not run: %w", err)
	}
	return nil
}

// screenWork searches the run's new commits, and those of any branch or tag that an action names.
func (t *turn) screenWork(ctx context.Context, action string) error {
	if !t.repo.IsRepository() {
		return nil
	}
	now, err := t.snapshot(ctx)
	if err != nil {
		return t.must(err)
	}
	commits := workspace.Commits{Git: gitcli.Git{Dir: t.repo.Root()}, Base: t.state.Begin.Base.Head}
	if newWork := t.job.Workspace.NewWork; newWork != nil {
		commits, err = newWork(ctx)
	} else if w, _ := t.Run.Worktree(); w != nil {
		commits, err = workspace.NewWork(ctx, t.Run, *w, t.team.Config)
	}
	if err != nil {
		return err
	}
	if action != "" || len(commits.Tips) == 0 {
		commits.Tips = slices.Concat(commits.Tips, []string{now.Head}, refsNamed(ctx, commits.Git, action))
	}
	return workspace.Screen{Known: t.ledger.Secrets, Allowed: slices.Concat(t.state.Allowed, t.job.Allowed)}.Check(ctx, commits)
}

// refsNamed lists the branches and tags that a push would send.
func refsNamed(ctx context.Context, git gitcli.Git, action string) (tips []string) {
	named := strings.FieldsFunc(action, func(r rune) bool { return strings.ContainsRune(" \t\n:+\"';&|", r) })
	names := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(named, word) })
	}
	if !names("push") {
		return nil
	}
	refs, _ := git.Run(ctx, "for-each-ref", "--format=%(refname)", gitcli.Heads, "refs/tags/") // the search that follows reports a git that fails
	for ref := range strings.FieldsSeq(refs) {
		branch, isBranch := strings.CutPrefix(ref, gitcli.Heads)
		if names(ref, branch, strings.TrimPrefix(ref, "refs/tags/"), "--mirror") || isBranch && names("--all", "--branches") || !isBranch && names("--tags") {
			tips = append(tips, ref)
		}
	}
	return tips
}
