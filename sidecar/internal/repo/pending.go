package repo

import (
	"context"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/scan"
)

// Pending is what a baseline would commit.
type Pending struct {
	// Branch is "" when HEAD is detached.
	Branch  string
	Changes []protocol.Change
	LeftOut []protocol.LeftOut

	ignored bool     // the project's folder is, so only its tracked files count
	nested  []string // the left-out repositories that the user has staged a link to
}

// StageAll stages what a baseline would, in an index of the caller's. git is in
// the project's folder, and head is HEAD's tree.
func (p Pending) StageAll(ctx context.Context, git gitcli.Git, head string) error {
	args := []string{"add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"}
	if p.ignored {
		args[1] = "--update" // git refuses to add an ignored folder
	}
	if sparse, _ := git.Ask(ctx, "config", "--type=bool", "core.sparseCheckout"); sparse == "true" {
		args = append(args, "--sparse")
	}
	pathspecs := []string{"."}
	for _, file := range p.LeftOut {
		pathspecs = append(pathspecs, ":(exclude,literal)"+file.Path)
	}
	if err := git.Reading(strings.Join(pathspecs, "\x00")).Do(ctx, args...); err != nil {
		return err
	}
	return git.ResetPaths(ctx, head, p.nested)
}

// Pending reports what Baseline would commit: with checkpoints off or an
// operation unfinished, no changes. It writes nothing.
func (r *Repo) Pending(ctx context.Context) (Pending, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	view, err := r.files.View()
	if err != nil {
		return Pending{}, err
	}
	pending, needsGit, err := r.survey(ctx, view)
	if err != nil || !r.writesToGit() || r.unfinished() != "" {
		return pending, err
	}
	p, err := r.plan(ctx, view, pending, needsGit, false)
	if err != nil {
		return Pending{}, err
	}
	p.discard()
	return p.Pending, nil
}

// survey finds all of a Pending but its changes, and whether only the git program can stage the files exactly.
func (r *Repo) survey(ctx context.Context, view scan.View) (p Pending, needsGit bool, err error) {
	paths, leftOut, err := r.files.Names(ctx, view)
	if err != nil {
		return p, false, err
	}
	p = Pending{LeftOut: leftOut, ignored: view.IsIgnored()}
	for _, file := range leftOut {
		if file.Why == WhyNested && view.Index.Has(r.dir.Prefix+file.Path) {
			p.nested = append(p.nested, file.Path)
		}
	}
	p.Branch, err = r.refs.Branch(ctx)
	paths = append(view.Index.Paths(r.dir.Prefix), paths...)
	return p, !view.Settings.HasPlainRefs() || view.Settings.IsSparse() || view.Index.Listed || len(p.nested) > 0 || view.Converts(paths), err
}
