package agent

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"autodev/sidecar/internal/text"
)

// acts matches the arguments with which a program that otherwise reads would write, or run another.
var acts = map[string]func() *regexp.Regexp{
	"find": text.Pattern(`^-(delete|exec|ok|fprint|fls)`),
	"rg":   text.Pattern(`^--(pre(=|$)|hostname-bin)`),
	"sort": text.Pattern(`^(-[^-]*o|--o|--co)`),
	"uniq": text.Pattern(`^([^-]|--?$)`),
	"git":  text.Pattern(`^(--out|--op|-[a-zA-Z]*O)`),
}

var (
	branchLists = text.Pattern(`^(-[arv]+|--all|--list|--show-current)$`)
	sedPrints   = text.Pattern(`^\d+(,(\d+|\$))?p$`)
)

// OnlyReads reports whether a command line is plainly made of commands that read.
// Many ACP agents run such a line without asking.
func OnlyReads(line string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	return err == nil && allReads(file)
}

func allReads(root syntax.Node) bool {
	reads := true
	syntax.Walk(root, func(node syntax.Node) bool {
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
	if slices.ContainsFunc(call.Args, func(word *syntax.Word) bool { return !allReads(word) }) {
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
	case "find", "rg", "sort", "uniq":
		return !slices.ContainsFunc(args, acts[program]().MatchString)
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
		return !slices.ContainsFunc(rest, acts["git"]().MatchString)
	case "branch":
		return !slices.ContainsFunc(rest, func(arg string) bool { return !branchLists().MatchString(arg) })
	case "stash", "worktree":
		return slices.Equal(rest, []string{"list"})
	}
	return false
}
