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
