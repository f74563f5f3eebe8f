package workspace

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
)

// Merge brings all of w's work into the user's checkout, whose uncommitted
// changes it commits first. It can be repeated after any failure.
func Merge(ctx context.Context, p project.Project, w project.Worktree, config protocol.Config) (protocol.MergeResult, error) {
	result := protocol.MergeResult{Branch: w.Branch()}
	user, err := topOf(ctx, p.Root)
	if err != nil {
		return result, err
	}
	options, tip := RepoOptions(p, config), user.resolve(ctx, branchRef(w))
	if p.HasFiles(w) {
		team := git{dir: p.WorktreePath(w)}
		if result.LeftOut, err = commitRest(ctx, team, options); err != nil {
			return result, err
		}
		tip = team.resolve(ctx, "HEAD") // an agent may have changed branch
	}
	if tip == "" {
		return result, fmt.Errorf("there is nothing to merge: neither the worktree nor the branch %s exists", w.Branch())
	}
	if tip == w.Seed || user.has(ctx, tip) {
		return result, nil
	}
	if err := commitUsers(ctx, user, options); err != nil {
		return result, err
	}
	if err := mergeFromSeed(ctx, user.committer(ctx), w, tip); err != nil {
		return result, err
	}
	result.Commit = user.resolve(ctx, "HEAD")
	return result, nil
}

// commitRest commits what the agents left uncommitted, and lists what it could not.
func commitRest(ctx context.Context, team git, options repo.Options) ([]protocol.LeftOut, error) {
	pending, err := uncommitted(ctx, team.dir, options)
	if err != nil || len(pending.Changes) == 0 {
		return pending.LeftOut, err
	}
	if err := team.addAll(ctx, pending.LeftOut); err != nil {
		return nil, err
	}
	return pending.LeftOut, team.committer(ctx).do(ctx, "commit", "--quiet", "--allow-empty", "-m", "autodev: work that the team left uncommitted")
}

// commitUsers makes the baseline that the run spared the user's checkout.
func commitUsers(ctx context.Context, user git, options repo.Options) error {
	checkout, err := openWhole(ctx, user.dir, options)
	if err != nil {
		return err
	}
	defer checkout.Close()
	_, err = checkout.Baseline(ctx)
	return err
}

// mergeFromSeed first records that the user has the seed's changes already.
// Otherwise both sides would seem to have made them, and every line of them
// that either has edited since would conflict.
func mergeFromSeed(ctx context.Context, user git, w project.Worktree, tip string) error {
	if err := refuseOverwrite(ctx, user, tip); err != nil {
		return err
	}
	if !user.has(ctx, w.Seed) && isOwnSeed(ctx, user, w) {
		if err := user.merge(ctx, "--strategy=ours", "--allow-unrelated-histories", "-m", "autodev: join the run's starting point", w.Seed); err != nil {
			return err
		}
	}
	err := user.merge(ctx, "-m", "Merge branch '"+w.Branch()+"'", tip)
	if err != nil && user.resolve(ctx, "MERGE_HEAD") != "" {
		return fmt.Errorf("%w\nResolve the conflicts and run `git commit`, or go back with `git merge --abort`", err)
	}
	return err
}

// isOwnSeed is true if the seed is all that HEAD lacks of the run's start. On
// another branch, the user's own commits must be merged in earnest.
func isOwnSeed(ctx context.Context, user git, w project.Worktree) bool {
	lacking, _ := user.run(ctx, "log", "--no-show-signature", "--format=%s", "HEAD.."+w.Seed)
	return lacking == seedSubject
}

// refuseOverwrite guards ignored files, which git's merge replaces without a word.
func refuseOverwrite(ctx context.Context, user git, tip string) error {
	if user.resolve(ctx, "HEAD") == "" {
		return nil
	}
	added, err := user.run(ctx, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "HEAD", tip)
	for name := range strings.SplitSeq(added, "\x00") {
		if lost, err := inTheWay(ctx, user, name); err != nil {
			return err
		} else if lost != "" {
			return fmt.Errorf("the merge would overwrite %s, which git does not track; move it away and merge again", lost)
		}
	}
	return err
}

// inTheWay finds what git would delete, untracked, to make room for a new file:
// a file of that name, one in a folder of that name, or one named like a folder above it.
func inTheWay(ctx context.Context, user git, added string) (string, error) {
	for name := path.Clean(added); name != "."; name = path.Dir(name) {
		switch info, err := os.Lstat(filepath.Join(user.dir, name)); {
		case err != nil, info.IsDir() && name != added:
		case !info.IsDir() && name == added:
			return name, nil
		default:
			untracked, err := user.run(ctx, "ls-files", "-z", "--others", "--directory", "--no-empty-directory", "--", ":(literal)"+name)
			first, _, _ := strings.Cut(untracked, "\x00")
			return first, err
		}
	}
	return "", nil
}
