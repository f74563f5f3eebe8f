package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/secret"
	"autodev/sidecar/internal/words"
)

// maxPushListed is how many of a push's commits, and of its files, a gate names.
const maxPushListed = 20

// Outgoing is what a push of sources would send, going by what was last fetched from the
// remote. It asks no remote. Where remote or sources are empty, git's settings decide.
// goes is false if there is no such remote.
func Outgoing(ctx context.Context, git gitcli.Git, remote string, sources []string, known *secret.Known) (push protocol.Push, goes bool) {
	setting := func(name string) string {
		value, _ := git.Ask(ctx, "config", "--get", name) // a git that fails leaves the push unknown
		return value
	}
	branch := "branch." + currentBranch(ctx, git)
	remote = cmp.Or(remote, setting(branch+".pushRemote"), setting("remote.pushDefault"), setting(branch+".remote"), "origin")
	if isAddress := strings.ContainsAny(remote, "/:."); !isAddress && setting("remote."+remote+".url") == "" {
		return push, false
	}
	if len(sources) == 0 {
		sources = []string{"HEAD"}
		push.Unknown = setting("push.default") == "matching" || setting("remote."+remote+".push") != "" || setting("remote."+remote+".mirror") == "true"
	}
	var tips []string
	for _, source := range sources {
		if strings.Contains(source, "*") {
			refs, err := git.Run(ctx, "rev-parse", "--glob="+source)
			tips, push.Unknown = append(tips, strings.Fields(refs)...), push.Unknown || err != nil
		} else {
			tips = append(tips, git.Commit(ctx, source))
		}
	}
	push.Remote = known.Mask(remote)
	if push.Unknown = push.Unknown || slices.Contains(tips, ""); push.Unknown {
		return push, true
	}
	sent, err := Commits{Git: git, Tips: tips}.Shipment(ctx, maxPushListed, "--remotes="+remote)
	for i, commit := range sent.Commits {
		sent.Commits[i].Subject = words.Line(known.Mask(commit.Subject))
	}
	push.Shipment, push.Unknown = sent, err != nil
	return push, true
}
