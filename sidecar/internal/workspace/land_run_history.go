package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/runs"
)

// runBranch is a run's branch and its worktree, measured against the user's HEAD.
type runBranch struct {
	runs.Worktree
	workTree
	// hasFiles is false if the worktree's folder is gone, or was never made in full.
	hasFiles bool
	// head is "" before the user's first commit.
	head string
	// private means that the branch begins with a copy of the user's uncommitted
	// changes. The user's branch then gets copies of the team's commits, without those.
	private bool
	// merged is the last commit that was copied so, or else the seed.
	merged string
}

// openBranch is compareBranch for a caller that may commit.
func openBranch(ctx context.Context, run runs.Run, w runs.Worktree, config protocol.Config) (runBranch, error) {
	user, err := gitcli.Top(ctx, run.Project.Root)
	if err != nil {
		return runBranch{}, err
	}
	return compareBranch(ctx, user.WithIdentity(ctx), run, w, config), nil
}

func compareBranch(ctx context.Context, user gitcli.Git, run runs.Run, w runs.Worktree, config protocol.Config) runBranch {
	git := gitcli.Git{Dir: run.WorktreePath(w), Env: user.Env}
	record, _ := readRecord(git.Dir) // without one, every file counts as work
	r := runBranch{
		Worktree: w, workTree: workTree{git: git, user: user, local: record.Local, options: RepoOptions(run, config)},
		hasFiles: run.HasFiles(w), head: user.Commit(ctx, "HEAD"), merged: w.Seed,
	}
	if subject, _ := user.Run(ctx, "log", "-1", "--format=%s", w.Seed, "--"); subject == seedSubject {
		r.private = !user.Reaches(ctx, "HEAD", w.Seed)
		r.merged = r.lastCopied(ctx)
	}
	if r.base = r.head; r.private || r.head == "" {
		r.base = r.merged
	}
	return r
}

// lastCopied is the last of the branch's commits that the user has a copy of, or else the seed.
func (r runBranch) lastCopied(ctx context.Context) string {
	message, _ := r.user.Run(ctx, "log", "-1", "--topo-order", "--format=%B", "--fixed-strings", "--grep="+r.trailer(), r.Seed+"..HEAD", "--")
	if at := strings.LastIndex(message, r.trailer()); at >= 0 {
		original, _, _ := strings.Cut(message[at+len(r.trailer()):], "\n")
		return cmp.Or(r.user.Commit(ctx, original), r.Seed)
	} else if !r.private {
		return r.Seed
	}
	// It may have been copied with another run's. Runs share commits when one is built on the other.
	copied, _ := r.user.Run(ctx, "log", "--format=%B", "--fixed-strings", "--grep="+fromTrailer, r.Seed+"..HEAD", "--")
	if copied == "" {
		return r.Seed
	}
	own, _ := r.user.Run(ctx, "rev-list", "--topo-order", r.Seed+".."+branchRef(r.Worktree), "--")
	for commit := range strings.FieldsSeq(own) {
		if strings.Contains(copied, " "+commit) {
			return commit
		}
	}
	return r.Seed
}

const fromTrailer = "AutoDev-From: "

// trailer begins the line by which a copy names its original. It is in the
// message, so that it outlasts a rebase and goes with a reset.
func (r runBranch) trailer() string { return fromTrailer + r.Branch() + " " }

func (r runBranch) withTrailer(message, original string) string {
	return strings.TrimSpace(message) + "\n\n" + r.trailer() + original
}

func (r runBranch) mergeSubject() string { return "Merge branch '" + r.Branch() + "'" }

// isMerged reports whether the user has all the work up to tip.
func (r runBranch) isMerged(ctx context.Context, tip string) bool {
	return tip == r.merged || r.user.Reaches(ctx, "HEAD", tip)
}

// combine returns a commit for the user's branch to move to, or the paths that conflict.
func (r runBranch) combine(ctx context.Context, tip, headTree string) (commit string, conflicts []string, err error) {
	if r.private {
		return r.copyCommits(ctx, tip, headTree)
	}
	if r.head == "" || r.user.Reaches(ctx, tip, r.head) {
		return tip, nil, nil
	}
	tree, conflicts, err := r.user.MergeCommits(ctx, r.head, tip)
	if err != nil || len(conflicts) > 0 {
		return "", conflicts, err
	}
	commit, err = r.user.CommitTree(ctx, tree, r.mergeSubject(), r.head, tip)
	return commit, nil, err
}

// copyCommits makes each of the team's new commits again on top of HEAD, with its
// message, author and merges. One that does not apply by itself joins the next.
func (r runBranch) copyCommits(ctx context.Context, tip, headTree string) (commit string, conflicts []string, err error) {
	// This commit has the seed as a parent but not its changes, so a merge with it takes only what the team did.
	ours, err := r.user.CommitTree(ctx, headTree, "ours", r.head, r.merged)
	if err != nil {
		return "", nil, err
	}
	descendant, err := r.asDescendant(ctx, tip)
	if err != nil {
		return "", nil, err
	}
	if _, conflicts, err := r.user.MergeCommits(ctx, ours, descendant); err != nil || len(conflicts) > 0 {
		return "", conflicts, err
	}
	listing, err := r.user.Run(ctx, "rev-list", "--reverse", "--topo-order", "--parents", descendant, "^"+ours)
	if err != nil {
		return "", nil, err
	}
	// standIns gives, for each original commit, the parents that copies of its children get. For one that is merged already, that is HEAD.
	standIns := map[string][]string{}
	for line := range strings.Lines(listing) {
		hashes := strings.Fields(line)
		original := hashes[0]
		if !r.user.Reaches(ctx, original, r.Seed) && original != descendant {
			standIns[original] = []string{original} // the team merged it from elsewhere
			continue
		}
		var parents []string
		for _, parent := range hashes[1:] {
			if standIns[parent] == nil {
				standIns[parent] = []string{r.head}
			}
			parents = append(parents, standIns[parent]...)
		}
		tree, conflicts, err := r.user.MergeCommits(ctx, ours, original)
		if standIns[original] = slices.Compact(parents); err != nil {
			return "", nil, err
		} else if len(conflicts) > 0 {
			continue
		}
		named := original
		if original == descendant {
			named = tip
		}
		if commit, err = r.copyCommit(ctx, named, tree, standIns[original]); err != nil {
			return "", nil, err
		}
		standIns[original] = []string{commit}
	}
	return commit, nil, nil
}

// asDescendant is tip, unless an agent has amended or rebased what was merged, or
// the seed. The user's changes may then be in any commit, so all become one.
func (r runBranch) asDescendant(ctx context.Context, tip string) (string, error) {
	if r.user.Reaches(ctx, tip, r.merged) {
		return tip, nil
	}
	if start := r.user.Commit(ctx, r.Seed+"^"); start != "" && !r.user.Reaches(ctx, tip, start) {
		return "", fmt.Errorf("nothing is merged: the team's work, at %.12s, no longer builds on %.12s, where the run began, "+
			"so it cannot be told from your uncommitted changes; take the commits that you want with `git cherry-pick`", tip, start)
	}
	return r.user.CommitTree(ctx, tip+"^{tree}", "theirs", r.merged)
}

func (r runBranch) copyCommit(ctx context.Context, original, tree string, parents []string) (string, error) {
	author, message, err := authorOf(ctx, r.user, original)
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(message, seedSubject) { // an agent amended the seed
		message = r.mergeSubject()
	}
	return author.CommitTree(ctx, tree, r.withTrailer(message, original), parents...)
}
