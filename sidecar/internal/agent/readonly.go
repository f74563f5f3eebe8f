package agent

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"autodev/sidecar/internal/text"
)

// Arguments with which a program that otherwise reads would write, or run another.
var (
	findActs    = text.Pattern(`^-(delete|exec|ok|fprint|fls)`)
	ripgrepActs = text.Pattern(`^--(pre(=|$)|hostname-bin)`)
	sortActs    = text.Pattern(`^(-[^-]*o|--o|--co)`)
	uniqActs    = text.Pattern(`^([^-]|--?$)`)
	gitActs     = text.Pattern(`^(--out|--op|-[a-zA-Z]*O)`)
	branchLists = text.Pattern(`^(-[arv]+|--all|--list|--show-current)$`)
	sedPrints   = text.Pattern(`^\d+(,(\d+|\$))?p$`)
)

// OnlyReads reports whether a command line is plainly made of commands that read.
// Many ACP agents run such a line without asking.
func OnlyReads(line string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return false
	}
	reads := true
	syntax.Walk(file, func(node syntax.Node) bool {
		reads = reads && nodeReads(node)
		return reads
	})
	return reads
}

func nodeReads(node syntax.Node) bool {
	switch node := node.(type) {
	case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Subshell,
		*syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		return true
	case *syntax.Redirect:
		target := node.Word.Lit()
		return node.Op == syntax.RdrIn || target == "/dev/null" || node.Op == syntax.DplOut && (target == "1" || target == "2")
	case *syntax.CallExpr:
		return callReads(node)
	}
	return false
}

func callReads(call *syntax.CallExpr) bool {
	plain := true
	for _, word := range call.Args {
		syntax.Walk(word, func(node syntax.Node) bool {
			plain = plain && nodeReads(node)
			return plain
		})
	}
	if !plain {
		return false
	}
	argv, err := expand.Fields(&expand.Config{}, call.Args...)
	return err == nil && len(argv) > 0 && programReads(argv[0], argv[1:])
}

func programReads(program string, args []string) bool {
	switch program {
	case "basename", "cat", "cd", "cmp", "cut", "diff", "dirname", "du", "echo", "grep",
		"head", "jq", "ls", "nl", "pwd", "realpath", "stat", "tail", "tr", "true", "wc", "which":
		return true
	case "find":
		return !slices.ContainsFunc(args, findActs().MatchString)
	case "rg":
		return !slices.ContainsFunc(args, ripgrepActs().MatchString)
	case "sort":
		return !slices.ContainsFunc(args, sortActs().MatchString)
	case "uniq":
		return !slices.ContainsFunc(args, uniqActs().MatchString)
	case "sed":
		isFlag := func(arg string) bool { return strings.HasPrefix(arg, "-") }
		return len(args) >= 2 && args[0] == "-n" && sedPrints().MatchString(args[1]) && !slices.ContainsFunc(args[2:], isFlag)
	case "git":
		return gitReads(args)
	}
	return false
}

func gitReads(args []string) bool {
	if len(args) == 0 {
		return false
	}
	switch rest := args[1:]; args[0] {
	case "--no-pager", "--no-optional-locks":
		return gitReads(rest)
	case "-C":
		return len(rest) > 0 && gitReads(rest[1:])
	case "blame", "cat-file", "describe", "diff", "diff-tree", "for-each-ref", "grep", "log", "ls-files",
		"ls-tree", "merge-base", "rev-list", "rev-parse", "shortlog", "show", "show-ref", "status":
		return !slices.ContainsFunc(rest, gitActs().MatchString)
	case "branch":
		return !slices.ContainsFunc(rest, func(arg string) bool { return !branchLists().MatchString(arg) })
	case "stash", "worktree":
		return slices.Equal(rest, []string{"list"})
	}
	return false
}
