package gitcli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"autodev/sidecar/internal/text"
)

// The sandbox keeps agents from the settings of the project's repository, but an
// agent can make an inner one with any that it likes. So there, a setting that
// names a program counts only if the project's repository has the same.

var (
	runsOnFiles = text.Pattern(`^(filter\..*\.(clean|smudge|process)|diff\.(external|.*\.(textconv|command))|merge\..*\.driver|` +
		`hook\..*\.command|lfs\.(extension|customtransfer)\..*|core\.alternaterefscommand)$`)
	// These two cannot all be overridden, so git is kept from the remotes that would use them.
	runsForNetwork = text.Pattern(`^(core\.(sshcommand|gitproxy|askpass)|credential\.(.*\.)?helper)$`)
	runsForAnyURL  = text.Pattern(`^(remote\..*\.(uploadpack|receivepack|vcs)|protocol\.(.*\.)?allow)$`)
	// wellKnown are the filters that Git LFS and git-crypt install.
	wellKnown = text.Pattern(`^(git-lfs (filter-process|clean -- %f|smudge -- %f)|"?git-crypt"? (clean|smudge|diff))$`)
)

var (
	// plumbing runs no program, unless to fetch an object that a partial clone lacks.
	plumbing = []string{"cat-file", "config", "diff-tree", "ls-files", "merge-base", "rev-list", "rev-parse", "symbolic-ref", "var"}
	// descending commands may run `git status` in each inner repository.
	descending = []string{"add", "cherry-pick", "commit", "diff", "diff-files", "diff-index", "merge", "rm", "stash", "status"}
	// writing commands change the files of whatever folder core.worktree names.
	writing = []string{"checkout", "clean", "merge", "read-tree", "reset"}
)

const allowProtocols = "GIT_ALLOW_PROTOCOL="

// disarmed is g for one command, with the programs of each inner repository that it may touch turned off.
func (g Git) disarmed(ctx context.Context, args []string) (Git, error) {
	var inner []Git
	if g.outer != "" && g.Dir != g.outer {
		if slices.Contains(plumbing, args[0]) {
			return g.With(allowProtocols + "none"), nil
		}
		inner = append(inner, Git{Dir: g.Dir, outer: g.outer})
	}
	if slices.Contains(descending, args[0]) && !slices.Contains(args, "--ignore-submodules=all") {
		inner = append(inner, g.innerCheckouts(ctx)...)
	}
	if len(inner) == 0 {
		return g, nil
	}
	if inner[0].Dir == g.Dir && slices.Contains(writing, args[0]) && g.IsCheckout() {
		g = g.With("GIT_WORK_TREE=" + g.Dir)
	}
	var settings []string
	for _, each := range inner {
		found, _ := each.settings(ctx) // git can do nothing with a config that it cannot read
		settings = append(settings, found...)
	}
	return g.without(ctx, slices.DeleteFunc(settings, isHarmless))
}

// innerCheckouts lists the repositories that the index links to, at any depth.
func (g Git) innerCheckouts(ctx context.Context) (all []Git) {
	links, _ := g.Links(ctx) // the command itself reports an index that cannot be read
	for _, link := range links {
		if inner := g.In(link); inner.IsCheckout() {
			inner.Env = nil // it may name g's index
			all = append(append(all, inner), inner.innerCheckouts(ctx)...)
		}
	}
	return all
}

// settings gives each key and its value, with a newline between them.
func (g Git) settings(ctx context.Context) ([]string, error) {
	return g.List(ctx, "config", "--list", "-z")
}

// NamesProgram reports whether git runs the value of a setting, on files or to reach a remote.
func NamesProgram(key string) bool {
	return runsOnFiles().MatchString(key) || runsForNetwork().MatchString(key)
}

func isHarmless(setting string) bool {
	key, value, _ := strings.Cut(setting, "\n")
	return wellKnown().MatchString(value) || !NamesProgram(key) && !runsForAnyURL().MatchString(key)
}

// without overrides those of the settings that the project's repository does not have.
func (g Git) without(ctx context.Context, settings []string) (Git, error) {
	if len(settings) == 0 {
		return g, nil
	}
	trusted, err := Git{Dir: cmp.Or(g.outer, g.Dir)}.settings(ctx)
	if err != nil {
		return g, err
	}
	protocols := ""
	for _, setting := range settings {
		switch key, _, _ := strings.Cut(setting, "\n"); {
		case slices.Contains(trusted, setting):
		case runsForAnyURL().MatchString(key):
			protocols = "none"
		case runsForNetwork().MatchString(key):
			protocols = cmp.Or(protocols, "file")
		case strings.Contains(key, "="):
			return g, fmt.Errorf("an inner repository of %s sets %q, which AutoDev cannot turn off; remove it from that repository's config", g.Dir, key)
		default:
			g = g.WithConfig(key + "=" + standIn(key, trusted))
		}
	}
	if protocols != "" {
		g = g.With(allowProtocols + protocols)
	}
	return g, nil
}

// standIn is the project's own value for a key, or else one that does nothing.
func standIn(key string, trusted []string) string {
	for _, setting := range slices.Backward(trusted) {
		if value, found := strings.CutPrefix(setting, key+"\n"); found {
			return value
		}
	}
	if strings.HasPrefix(key, "merge.") {
		return "false" // An empty driver would succeed, and drop one side.
	}
	return ""
}
