package forge

import (
	"context"
	"maps"
	"slices"
	"strings"

	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/repo/gitcli"
)

// Refs is a run's refs at the remote, as a whole. Each is named by what follows refs/autodev/<run>/.
// Its calls return as soon as their context ends. A git that is killed is otherwise waited
// for until the program that it started has given up on the remote too.
type Refs struct {
	link
	run string
}

// RefsOf gives a run's refs at the remote of the clone dir.
func RefsOf(dir, run string) Refs {
	return Refs{linkTo(RemoteName, gitcli.Git{Dir: dir}), run}
}

func (r Refs) prefix() string { return "refs/autodev/" + r.run + "/" }

// keptBranches begins the names of those that Keep makes.
func (r Refs) keptBranches() string { return "autodev/kept/" + r.run + "/" }

// List gives the commit of each. It leaves out what AutoDev did not push, such as checkpoints that a mirror has.
func (r Refs) List(ctx context.Context) (map[string]string, error) {
	var listed map[string]string
	err := alarm.Promptly(ctx, func() (err error) {
		listed, err = r.list(ctx, r.prefix()+"*")
		return err
	})
	if err != nil {
		return nil, err
	}
	commits := map[string]string{}
	for ref, commit := range listed {
		if name, own := strings.CutPrefix(ref, r.prefix()); own && (name == targetRef || name == epochRef || name == stackRef || strings.HasPrefix(name, sharedRefs)) {
			commits[name] = commit
		}
	}
	return commits, nil
}

// Keep sees that a branch of the clone holds the target, and the work of each task that has not merged. It returns those refs.
func (r Refs) Keep(ctx context.Context, commits map[string]string, hasMerged func(task string) bool) (map[string]string, error) {
	work := maps.Clone(commits)
	maps.DeleteFunc(work, func(name, _ string) bool {
		task, _, _ := strings.Cut(strings.TrimPrefix(name, sharedRefs), "/")
		// The stack is only merges of the tasks' work.
		return name == epochRef || name == stackRef || name != targetRef && hasMerged(task)
	})
	// The target comes first, or a lane that began from it would be all that holds it.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(work))) {
		if err := alarm.Promptly(ctx, func() error { return r.keep(ctx, name, work[name]) }); err != nil {
			return nil, err
		}
	}
	return work, nil
}

func (r Refs) keep(ctx context.Context, name, commit string) error {
	if holder, _ := r.git.Run(ctx, "for-each-ref", "--count=1", "--contains", commit, gitcli.Heads); holder != "" { // it fails for a commit that is not here
		return nil
	}
	git := r.git.WithConfig("core.fsync=all") // as this is about to be the only copy
	if err := git.Fetch(ctx, r.address, commit); err != nil {
		return err
	}
	if r.usesLFS(ctx) || r.bringsLFS(ctx, commit) {
		if err := git.Do(ctx, "lfs", "fetch", r.address, commit); err != nil {
			return err
		}
	}
	branch := gitcli.Heads + r.keptBranches() + strings.TrimPrefix(name, sharedRefs)
	if name == targetRef {
		branch += ".landed" // no task has such a name
	}
	if r.git.Commit(ctx, branch) != "" {
		branch += "-" + commit[:8]
	}
	return git.Finish(ctx, "update-ref", branch, commit, "")
}

// bringsLFS reports whether this machine has Git LFS, and a commit uses it. The clone may have none of its objects yet.
func (r Refs) bringsLFS(ctx context.Context, commit string) bool {
	return r.git.Do(ctx, "config", "filter.lfs.process") == nil &&
		r.git.Do(ctx, "grep", "--quiet", "filter=lfs", commit, "--", ":(top,glob)**/.gitattributes") == nil
}

// Kept lists the branches that Keep has made.
func (r Refs) Kept(ctx context.Context) ([]string, error) {
	branches, err := r.git.Run(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", gitcli.Heads+r.keptBranches())
	return strings.Fields(branches), err
}

// Delete removes refs from the remote, except one that has moved since it was listed.
func (r Refs) Delete(ctx context.Context, commits map[string]string) error {
	var leases, deletions []string
	for name, commit := range commits {
		leases, deletions = append(leases, "--force-with-lease="+r.prefix()+name+":"+commit), append(deletions, ":"+r.prefix()+name)
	}
	if len(deletions) == 0 {
		return nil
	}
	return alarm.Promptly(ctx, func() error { return r.push(ctx, leases, deletions...) })
}

// PutBack pushes again what Keep returned, and deletes the branches that held it. It passes
// over a ref that the remote has, and a commit that the user has thrown away.
func (r Refs) PutBack(ctx context.Context, work map[string]string) error {
	there, err := r.List(ctx)
	if err != nil {
		return err
	}
	for name, commit := range work {
		if there[name] != "" || r.git.Commit(ctx, commit) == "" {
			continue
		}
		if err := r.send(ctx, commit, commit+":"+r.prefix()+name); err != nil {
			return err
		}
	}
	kept, err := r.Kept(ctx)
	for _, branch := range kept {
		if slices.Contains(slices.Collect(maps.Values(work)), r.git.Commit(ctx, gitcli.Heads+branch)) {
			_ = r.git.Finish(ctx, "branch", "--delete", "--force", "--", branch) // one that is checked out stays
		}
	}
	return err
}
