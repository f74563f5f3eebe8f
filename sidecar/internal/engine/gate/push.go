package gate

import (
	"slices"
	"strings"
)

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
