package gate

import (
	"slices"
	"strings"
)

func (sh shell) git(args []string) {
	rest := skipOptions(args, "-C -c --git-dir --work-tree --namespace")
	for i, option := range args[:len(args)-len(rest)] {
		if i > 0 && args[i-1] == "-C" {
			sh.dir = sh.resolve(option)
		}
	}
	if len(rest) == 0 || slices.Contains(rest, "--help") || slices.Contains(rest, "-h") {
		return
	}
	reconfigured := slices.ContainsFunc(args[:len(args)-len(rest)], func(option string) bool { return isOption(option) && option != "-C" })
	verb, args := rest[0], rest[1:]
	first := append(operands(args), "")[0]
	sh.changesRefs = sh.changesRefs || !slices.Contains(readsOnly, verb) || reconfigured
	switch {
	case (verb == "push" || verb == "clean") && hasOption(args, "n", "--dry-run"):
	case verb == "push", verb == "send-pack", first == "push" && (verb == "subtree" || verb == "lfs"):
		if sh.irreversible("pushes to a remote"); verb == "push" {
			sh.push(args)
		}
	case verb == "send-email", verb == "svn" && first == "dcommit":
		sh.irreversible(publishes)
	case verb == "submodule" && first == "foreach":
		sh.subshell().script(strings.Join(skipOptions(args[slices.Index(args, first)+1:], ""), " "))
	case !within(sh.Checkout, sh.dir) && sh.isScratch(sh.dir), sh.IsCopy && within(sh.Checkout, sh.dir):
	case verb == "clean" && hasOption(args, "xX"):
		sh.irreversible("discards ignored files, not all of which a checkpoint holds")
	case verb == "stash" && first == "clear", verb == "reflog" && first == "expire":
		sh.irreversible("discards saved work that no checkpoint holds")
	case verb == "stash":
		sh.Stashes = sh.Stashes || within(sh.Checkout, sh.dir) && !isOneOf("list,show,create", first)
	case !gitDiscards(verb, args):
	case within(sh.Checkout, sh.dir):
		sh.Discards = true
		if verb == "clean" && sh.dir == sh.Checkout && (first == "" || first == ".") && optionValue(args, "-e", "--exclude") == "" {
			sh.Cleans = sh.command
		}
	default:
		sh.irreversible("discards uncommitted work outside the checkout")
	}
}

func gitDiscards(verb string, args []string) bool {
	switch verb {
	case "clean":
		return true
	case "reset":
		return hasOption(args, "", "--hard", "--merge")
	case "checkout":
		// Only the disk could tell a branch from a path, and a spare checkpoint does no harm.
		return hasOption(args, "f", "--force") || !hasOption(args, "bB", "--orphan")
	case "restore":
		return !hasOption(args, "S", "--staged") || hasOption(args, "W", "--worktree")
	case "switch", "rm", "checkout-index":
		return hasOption(args, "f", "--force", "--discard-changes")
	case "merge", "rebase", "cherry-pick", "revert", "am":
		return hasOption(args, "", "--abort", "--skip")
	}
	return false
}

// Push is a `git push` that sends commits.
type Push struct {
	// Dir is where it runs. Remote is empty for the branch's own.
	Dir, Remote string
	// Sources are what it sends, with * for any text. With none, git's settings decide.
	Sources []string
	// AfterChanges means that the line may first make commits, or move a branch or a remote.
	AfterChanges bool
}

// readsOnly lists the verbs of git that change nothing that a later push would send.
var readsOnly = strings.Fields("push status log diff show rev-parse ls-remote fetch add")

// push notes what a `git push` with these arguments sends. One that only deletes sends nothing.
func (sh shell) push(args []string) {
	var words []string
	for i, arg := range args {
		isValue := i > 0 && slices.Contains(strings.Fields("-o --push-option --repo --receive-pack --exec"), args[i-1])
		if !isValue && !strings.HasPrefix(arg, "-") {
			words = append(words, arg)
		}
	}
	push := Push{Dir: sh.dir, Remote: optionValue(args, "--repo"), AfterChanges: sh.changesRefs}
	if len(words) > 0 {
		push.Remote, words = words[0], words[1:]
	}
	for _, refspec := range words {
		if source, _, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":"); refspec == ":" {
			push.Sources = append(push.Sources, "refs/heads/*")
		} else if source != "" && refspec != "tag" {
			push.Sources = append(push.Sources, source)
		}
	}
	for _, all := range [][2]string{{"--all", "refs/heads/*"}, {"--branches", "refs/heads/*"}, {"--tags", "refs/tags/*"}, {"--mirror", "refs/*"}} {
		if slices.Contains(args, all[0]) {
			push.Sources = append(push.Sources, all[1])
		}
	}
	if onlyDeletes := hasOption(args, "d", "--delete") || len(words) > 0 && len(push.Sources) == 0; !onlyDeletes {
		sh.Pushes = append(sh.Pushes, push)
	}
}
