package gate

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxReadBytes bounds the work on nested commands, each of which repeats the text inside it.
const maxReadBytes = 2 << 20

// command is one thing that an action does, folded. The zero command stands for
// one that cannot be known before it runs, and no pattern matches it.
type command struct {
	// spellings are its words as typed, and with their quotes removed.
	spellings []string
	// redirections read like "> out.log". Those that touch no file are left out.
	redirections []string
}

// commandsIn lists every command in an action, however deep.
func commandsIn(action string) []command {
	var r commandLister
	r.script(strings.ReplaceAll(action, "\r\n", "\n"))
	return r.commands
}

// commandLister collects the commands of an action, for the patterns of the config to match.
type commandLister struct {
	commands []command
	read     int
}

func (r *commandLister) script(source string) {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(source), "")
	if err != nil || isProseWithHash(file, source) {
		r.prose(source)
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if r.read > maxReadBytes {
			return false
		}
		if stmt, ok := node.(*syntax.Stmt); ok {
			r.statement(source, stmt)
		}
		return true
	})
	if r.read > maxReadBytes {
		r.commands = append(r.commands, command{})
	}
}

// operators are the characters that may start another command or a redirection.
const operators = ";&|<>`\n"

// isProseWithHash tells "close issue #12" from shell, which would drop the number as a comment.
func isProseWithHash(file *syntax.File, source string) bool {
	if len(file.Stmts) != 1 || len(file.Stmts[0].Comments)+len(file.Last) == 0 {
		return false
	}
	return !strings.ContainsAny(strings.TrimSpace(source), operators+`$"'\`)
}

// prose is matched whole. But one stray apostrophe must not turn a chain of
// commands into prose, so it still ends at each of the shell's operators.
func (r *commandLister) prose(text string) {
	text = strings.ReplaceAll(text, "$(", ";")
	for piece := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(operators, c) }) {
		if piece = fold(piece); piece != "" {
			r.commands = append(r.commands, command{spellings: []string{piece}})
		}
	}
}

func (r *commandLister) statement(source string, stmt *syntax.Stmt) {
	var c command
	for _, redirection := range stmt.Redirs {
		if target, _ := unquote(source, redirection.Word); touchesFile(redirection.Op, target) {
			r.read += len(target)
			c.redirections = append(c.redirections, fold(redirection.Op.String()+" "+target))
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		c.spellings = r.call(source, cmd)
	case nil, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.IfClause, *syntax.WhileClause, *syntax.TimeClause:
		// These do nothing but run the statements inside, which the walk comes to.
	default:
		r.read += len(typed(source, cmd))
		c.spellings = []string{fold(typed(source, cmd))}
	}
	if len(c.spellings)+len(c.redirections) > 0 {
		r.commands = append(r.commands, c)
	}
}

func touchesFile(op syntax.RedirOperator, target string) bool {
	joinsStreams := (op == syntax.DplOut || op == syntax.DplIn) && strings.Trim(target, "0123456789-") == ""
	feedsText := op == syntax.Hdoc || op == syntax.DashHdoc || op == syntax.WordHdoc
	return feedsText || !joinsStreams && target != "/dev/null"
}

// call reads any script that a command hands to a shell, and returns the
// command's own spellings: none if running that script is all it does.
func (r *commandLister) call(source string, call *syntax.CallExpr) []string {
	var asTyped, words []string
	for _, assign := range call.Assigns {
		asTyped, words = append(asTyped, typed(source, assign)), append(words, typed(source, assign))
	}
	lastUnknown := -1
	for _, arg := range call.Args {
		word, known := unquote(source, arg)
		if !known {
			lastUnknown = len(words)
		}
		asTyped, words = append(asTyped, typed(source, arg)), append(words, word)
	}
	r.read += len(typed(source, call))

	if from, to := scriptIn(words, len(call.Assigns)); from < to {
		r.script(strings.Join(words[from:to], " "))
		if lastUnknown >= from {
			r.commands = append(r.commands, command{})
		}
		if from == 2 && len(words) == 3 && isSystemShell(words[0]) {
			return nil
		}
	}
	return slices.Compact([]string{fold(strings.Join(asTyped, " ")), fold(strings.Join(words, " "))})
}

// scriptIn finds the words that eval or `sh -c` runs, even behind sudo, env or xargs.
func scriptIn(words []string, program int) (from, to int) {
	if program < len(words) && words[program] == "eval" {
		return program + 1, len(words)
	}
	shell := slices.IndexFunc(words, func(word string) bool { return isShell(path.Base(word)) })
	if shell < 0 {
		return 0, 0
	}
	runsScript := false
	for i := shell + 1; i < len(words); i++ {
		word, previous := words[i], words[i-1]
		switch {
		case isOption(word):
			runsScript = runsScript || !strings.HasPrefix(word, "--") && strings.Contains(word, "c")
		case isOption(previous) && strings.HasSuffix(strings.ToLower(previous), "o"):
			// The name of a setting, as in -o pipefail.
		case runsScript:
			return i, i + 1
		}
	}
	return 0, 0
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+") }

func isShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "ash", "ksh", "zsh"}, name)
}

// isSystemShell is false for ./sh, which could be any program.
func isSystemShell(program string) bool {
	folder, name := path.Split(program)
	return isShell(name) && (folder == "" || folder == "/bin/" || folder == "/usr/bin/")
}
