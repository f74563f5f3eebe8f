package gate

import (
	"path"
	"slices"
	"strings"
)

// usersCommands are those of AutoDev's own that carry the user's authority. Each
// refuses to run for an agent, but cannot recognise one that has cleared its variables and detached.
var usersCommands = []string{
	"approve,deny,answer,send,confirm,run,start,resume,pause,stop,restore,merge,new-run,add,drop,worker,serve,drill",
	"notice hold,release",
	"runs resume",
	"accounts add,remove",
	"lead handover,takeover,release",
	"checkpoints prune",
	"capacity --cap,--cap=*,--uncap",
}

func (sh shell) autodev(args []string) {
	isUsers := func(command string) bool { return hasSubcommands(args, strings.Fields(command)) }
	if !hasOption(args, "h", "--help") && slices.ContainsFunc(usersCommands, isUsers) {
		sh.Usurps = "is for only the user to run, never an agent"
	}
}

// writes notes that the files at these paths are made, changed or deleted.
func (sh shell) writes(names ...string) {
	for _, name := range names {
		target := sh.resolve(name)
		isIn := func(dir string) bool { return within(dir, target) }
		if name != "" && slices.ContainsFunc(sh.Own, isIn) && !isIn(sh.Checkout) && !isIn(sh.Worktrees) {
			sh.Usurps = "writes to AutoDev's own folder, which holds the user's approvals"
		}
	}
}

// written lists the paths that a common file tool writes to.
func written(program string, args []string) []string {
	names := operands(args)
	switch program {
	case "tee", "touch", "mkdir", "truncate", "chmod", "mv", "ln":
		return names
	case "cp", "install", "rsync":
		if dir := optionValue(args, "-t", "--target-directory"); dir != "" && program != "rsync" {
			return []string{path.Join(dir, someName)}
		}
		return names[max(len(names)-1, 0):]
	case "sed", "perl":
		if hasOption(args, "i", "--in-place") {
			return names
		}
	case "dd":
		return []string{optionValue(args, "of=")}
	}
	return nil
}
