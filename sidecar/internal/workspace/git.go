package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/gitcli"
)

// git runs the git program in one folder.
type git struct {
	dir   string
	env   []string
	stdin string
}

func (g git) run(ctx context.Context, args ...string) (string, error) {
	return gitcli.Git{Dir: g.dir, Env: g.env}.Reading(g.stdin).Run(ctx, args...)
}

func (g git) do(ctx context.Context, args ...string) error {
	_, err := g.run(ctx, args...)
	return err
}

// finish is do for a brief command that must not be cut short.
func (g git) finish(ctx context.Context, args ...string) error {
	_, err := gitcli.Git{Dir: g.dir, Env: g.env}.Reading(g.stdin).Finish(ctx, args...)
	return err
}

// paths runs a command that ends each item of its output with a NUL.
func (g git) paths(ctx context.Context, args ...string) ([]string, error) {
	output, err := g.run(ctx, args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}

func (g git) reading(input string) git {
	g.stdin = input
	return g
}

// with adds variables to the environment.
func (g git) with(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

// merge is unmoved by the user's settings for their own merges.
func (g git) merge(ctx context.Context, args ...string) error {
	plain := []string{"merge", "--quiet", "--ff", "--commit", "--no-squash", "--no-edit", "--no-autostash", "--no-verify-signatures"}
	return g.finish(ctx, append(plain, args...)...)
}

// topOf is git at the top of the checkout that dir is in.
func topOf(ctx context.Context, dir string) (git, error) {
	top, err := git{dir: dir}.run(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return git{}, fmt.Errorf("a worktree needs a git repository, which `git init` makes: %w", err)
	}
	return git{dir: filepath.FromSlash(top)}, nil
}

// resolve is "" for a name that has no commit.
func (g git) resolve(ctx context.Context, name string) string {
	commit, _ := g.run(ctx, "rev-parse", "--quiet", "--verify", name+"^{commit}")
	return commit
}

// reaches reports whether descendant is known to be commit, or to have it in its history.
func (g git) reaches(ctx context.Context, descendant, commit string) bool {
	return g.do(ctx, "merge-base", "--is-ancestor", commit, descendant) == nil
}

// ownPath is where git keeps one of its files.
func (g git) ownPath(ctx context.Context, name string) (string, error) {
	path, err := g.run(ctx, "rev-parse", "--git-path", name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(g.dir, path)
	}
	return path, err
}

// committer is g with an identity, if the user has set none.
func (g git) committer(ctx context.Context) git {
	if g.do(ctx, "var", "GIT_COMMITTER_IDENT") != nil || g.do(ctx, "var", "GIT_AUTHOR_IDENT") != nil {
		return g.with(
			"GIT_AUTHOR_NAME=AutoDev", "GIT_AUTHOR_EMAIL=autodev@localhost",
			"GIT_COMMITTER_NAME=AutoDev", "GIT_COMMITTER_EMAIL=autodev@localhost",
		)
	}
	return g
}
