package tend

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// workflowPaths begin the names of the files that say what CI runs, and with which secrets.
var workflowPaths = strings.Fields(`.github/workflows/ .github/actions/ .circleci/ .buildkite/ .gitlab-ci.yml .travis.yml
	.drone.yml .woodpecker .cirrus.yml appveyor.yml .appveyor.yml azure-pipelines. Jenkinsfile`)

// commit makes the commit that brings the branch up to the accepted work, and sees that it may be pushed.
func (s *step) commit(ctx context.Context, t *tending, f facts) (move, error) {
	base := cmp.Or(s.state.Pull.Base, s.order.Base)
	work, err := review.AcceptedOn(ctx, s.run, f.done, base)
	if err == nil {
		err = s.haveHead(ctx, *t)
	}
	if err != nil {
		return move{}, err
	}
	if t.Round != nil && len(t.Round.Conflicts) > 0 {
		// git names each side by its commit, which tells its markers from any that a file is meant to have.
		search := []string{"grep", "-l", "-z", "-E", "^(<{7}|>{7}) [0-9a-f]{40}", work.Tree, "--"}
		if marked, err := s.git.With("GIT_LITERAL_PATHSPECS=1").Ask(ctx, append(search, t.Round.Conflicts...)...); err != nil {
			return move{}, err
		} else if marked != "" {
			again := *t.Round
			again.Text = render("markers.md", strings.Split(strings.TrimRight(strings.ReplaceAll(marked, work.Tree+":", ""), "\x00"), "\x00"))
			return t.begin(again, f.news), nil
		}
	}
	commit, err := s.commitTree(ctx, t.Head, base, work)
	if err != nil {
		return move{}, err
	}
	found, err := work.Screen.Find(ctx, workspace.Commits{Git: s.git, Base: base, Tips: []string{commit}})
	switch {
	case err != nil:
		return move{}, err
	case commit == base:
		t.Refused = f.done
		return t.rest(protocol.PullBlocked, "The team has changed nothing, so there is no pull request."), nil
	case len(found) > 0:
		t.Refused = f.done
		return t.rest(protocol.PullBlocked, "Nothing was pushed, as the work adds a credential: %s. Have the team take it out with `autodev send`.", words.Credential(found[0])), nil
	}
	if gate, err := s.gateOn(ctx, *t, base, commit); err != nil || gate != nil {
		t.State, t.Reason = protocol.PullBlocked, "The work changes the CI's workflows, which you must approve."
		return move{kind: toReopen, gate: gate}, err
	}
	if t.Branch == "" {
		id := s.run.AddedID()
		t.Branch = "autodev/" + work.Name + id[strings.LastIndex(id, "-"):]
		t.Title, _, _ = strings.Cut(forge.ClosingNothing(work.Message), "\n") // A squash makes it a commit's subject.
	}
	t.Pushing = &push{Commit: commit, Done: f.done, Summary: work.Summary}
	return move{}, nil
}

// commitTree adds to the branch, and so never calls for a forced push. It gives the tip if there is nothing to add.
func (s *step) commitTree(ctx context.Context, head, base string, work review.Accepted) (string, error) {
	parents, message := []string{cmp.Or(head, base)}, work.Message
	if head != "" {
		message = work.Sequel
	}
	if !s.git.Reaches(ctx, parents[0], base) {
		parents, message = append(parents, base), "Merge the base branch\n\n"+message
	} else if tree, err := s.git.Tree(ctx, parents[0]); err != nil || tree == work.Tree {
		return parents[0], err
	}
	return s.git.WithIdentity(ctx).CommitTree(ctx, work.Tree, forge.ClosingNothing(message), parents...)
}

// gateOn is the gate that a commit must pass, or nil. An approval holds for the very files that it was given for.
func (s *step) gateOn(ctx context.Context, t tending, base, commit string) (*round, error) {
	edits, err := s.git.Diff(ctx, base, commit)
	edits = slices.DeleteFunc(edits, func(e gitcli.Difference) bool {
		return e.Path != ".github" && !slices.ContainsFunc(workflowPaths, func(start string) bool {
			return strings.HasPrefix(strings.ToLower(e.Path)+"/", strings.ToLower(start))
		})
	})
	if err != nil || len(edits) == 0 || commit == t.Head {
		return nil, err
	}
	paths := gitcli.PathsOf(edits)
	action := fmt.Sprintf("push a change to the CI's workflows: %s (%.12s)", words.OnOneLine(words.Few(paths, 5)), words.Digest(fmt.Sprint(edits)))
	if action == s.state.Pull.Approved {
		return nil, nil
	}
	return &round{News: protocol.PullNews{Number: s.state.Pull.News + 1, Action: action}, Text: render("gate.md", paths)}, nil
}
