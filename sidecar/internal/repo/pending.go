package repo

import (
	"context"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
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
	p, err := r.survey(ctx)
	if err != nil || !r.writesToGit() || r.unfinished() != "" {
		return p.Pending, err
	}
	defer p.discard()
	if err := p.workOut(ctx, false); err != nil {
		return Pending{}, err
	}
	return p.Pending, nil
}

// survey begins a plan: it finds all of a Pending but its changes, and who can stage the files exactly.
func (r *Repo) survey(ctx context.Context) (p *plan, err error) {
	p = &plan{r: r}
	if p.view, err = r.files.View(); err != nil {
		return p, err
	}
	paths, leftOut, err := r.files.Names(ctx, p.view)
	if err != nil {
		return p, err
	}
	settings, staged := p.view.Settings, p.view.Index
	p.LeftOut, p.ignored = leftOut, p.view.IsIgnored()
	for _, file := range leftOut {
		if file.Why == WhyNested && staged.Has(r.dir.Prefix+file.Path) {
			p.nested = append(p.nested, file.Path)
		}
	}
	p.stager = &directStager{p: p, trees: r.objects.Trees()}
	if !settings.HasPlainRefs() || settings.IsSparse() || staged.Listed || len(p.nested) > 0 || p.view.Converts(append(staged.Paths(r.dir.Prefix), paths...)) {
		p.stager = &gitStager{p: p, dir: r.dir}
	}
	p.Branch, err = r.refs.Branch(ctx)
	return p, err
}
