package gate

import (
	"cmp"
	"io"
	"maps"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxWork bounds the work on a command line, in bytes looked at. Each statement costs at least statementWork.
	maxWork       = 16 << 20
	statementWork = 1 << 10
	maxValueBytes = 4 << 10
)

// findings is what has been found in one command line.
type findings struct {
	Place
	Effects
	home  string
	spent int
}

// shell follows a script's folder and variables, and runs nothing.
type shell struct {
	*findings
	dir       string
	variables map[string]string
	source    string
	// command is the outermost simple command being followed, as typed.
	command string
	// input is a guess at what the command reads from stdin.
	input string
}

func (sh shell) subshell() *shell {
	sh.variables = maps.Clone(sh.variables)
	return &sh
}

func (sh *shell) script(source string) {
	sh.spent += len(source)
	sh.source = source
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err == nil {
		sh.statements(file.Stmts)
		return
	}
	// Another shell may accept it, and any shell runs the lines before the mistake.
	outer := sh.command
	for piece := range strings.FieldsFuncSeq(source, func(c rune) bool { return strings.ContainsRune(operators+"()", c) }) {
		sh.command = cmp.Or(outer, source)
		sh.run(strings.Fields(strings.NewReplacer(`"`, "", "'", "", "~", sh.home, "$HOME", sh.home).Replace(piece)))
	}
}

// statements returns a guess at what the last of them prints.
func (sh *shell) statements(list []*syntax.Stmt) (output string) {
	for _, stmt := range list {
		output = sh.statement(stmt)
	}
	return output
}

func (sh *shell) statement(stmt *syntax.Stmt) (output string) {
	if sh.spent += statementWork; sh.spent > maxWork {
		return ""
	}
	defer func(command, input string) { sh.command, sh.input = command, input }(sh.command, sh.input)
	sh.redirect(stmt.Redirs)
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		sh.command = cmp.Or(sh.command, strings.TrimRight(typed(sh.source, stmt), ";& "))
		words := sh.fields(cmd.Args)
		if len(words) == 0 {
			sh.assign(cmd.Assigns)
		} else {
			sh.subshell().assign(cmd.Assigns)
		}
		return sh.run(words)
	case *syntax.DeclClause:
		sh.assign(cmd.Args)
	case *syntax.Subshell:
		return sh.subshell().statements(cmd.Stmts)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			right := sh.subshell()
			right.input = sh.subshell().statement(cmd.X)
			return right.statement(cmd.Y)
		}
		return sh.statements([]*syntax.Stmt{cmd.X, cmd.Y})
	case *syntax.ForClause:
		sh.loop(cmd)
	default:
		sh.nested(cmd)
	}
	return ""
}

// nested follows every statement inside a node.
func (sh *shell) nested(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		stmt, isStatement := node.(*syntax.Stmt)
		if isStatement {
			sh.statement(stmt)
		}
		return !isStatement
	})
}

func (sh *shell) loop(loop *syntax.ForClause) {
	each, overWords := loop.Loop.(*syntax.WordIter)
	if !overWords || len(each.Items) == 0 {
		sh.nested(loop)
		return
	}
	for _, item := range each.Items {
		// What one word expands to is much alike, so its first value stands for all.
		sh.variables[each.Name.Value] = append(sh.fields([]*syntax.Word{item}), "")[0]
		sh.statements(loop.Do)
	}
}

func (sh *shell) redirect(redirections []*syntax.Redirect) {
	for _, redirection := range redirections {
		switch target := sh.value(redirection.Word); {
		case redirection.Hdoc != nil:
			sh.subshell().nested(redirection.Hdoc)
			sh.input, _ = unquote(sh.source, redirection.Hdoc)
		case redirection.Op == syntax.WordHdoc:
			sh.input = target
		case redirection.Op == syntax.RdrIn:
			sh.input = someName
		case redirection.Op != syntax.DplIn && touchesFile(redirection.Op, target):
			sh.writes(target)
		}
	}
}

func (sh *shell) assign(assignments []*syntax.Assign) {
	for _, assignment := range assignments {
		switch {
		case assignment.Array != nil:
			sh.subshell().nested(assignment.Array)
			sh.variables[assignment.Name.Value] = someName
		case assignment.Name != nil && assignment.Value != nil:
			value := sh.value(assignment.Value)
			sh.variables[assignment.Name.Value] = value[:min(len(value), maxValueBytes)]
		}
	}
}

func (sh *shell) value(word *syntax.Word) string {
	value, err := expand.Literal(sh.expansion(word), word)
	if err != nil {
		return unknownPath
	}
	return value
}

func (sh *shell) fields(words []*syntax.Word) (all []string) {
	for _, word := range words {
		fields, err := expand.Fields(sh.expansion(word), word)
		if err != nil {
			fields = []string{unknownPath}
		}
		sh.spent += len(fields)
		all = append(all, fields...)
	}
	return all
}

// expansion expands word with no look at the disk. It first follows the commands
// inside the word, which expanding alone could skip.
func (sh *shell) expansion(word *syntax.Word) *expand.Config {
	outputs := map[*syntax.CmdSubst]string{}
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			outputs[node] = sh.subshell().statements(node.Stmts)
		case *syntax.ProcSubst:
			sh.subshell().statements(node.Stmts)
		default:
			return true
		}
		return false
	})
	return &expand.Config{
		Env: expand.FuncEnviron(sh.variable),
		CmdSubst: func(out io.Writer, node *syntax.CmdSubst) error {
			_, err := io.WriteString(out, outputs[node])
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return someName, nil },
	}
}

func (sh *shell) variable(name string) string {
	switch {
	case name == "PWD":
		return sh.dir
	case strings.HasPrefix(name, "HOME "): // how ~name is looked up
		return unknownPath
	case len(name) == 1 && strings.Contains("123456789@*$", name):
		return someName
	}
	return sh.variables[name]
}
