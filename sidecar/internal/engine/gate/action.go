package gate

import (
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Program is the program that an action starts with, to tell a command from a
// sentence. It is empty if the action begins as only a command could.
func Program(action string) string {
	first := append(strings.Fields(action), "")[0]
	builtIn := slices.Contains(strings.Fields("cd export set unset . source exec eval umask command : test"), first)
	if builtIn || syntax.IsKeyword(first) || strings.ContainsAny(first, "=$(\"'`~;&|<>#\\") || runtime.GOOS == "windows" {
		return ""
	}
	return first
}

// Same reports whether a command line is exactly an approved action. It allows for what
// agents add by habit: a `cd` to dir first, and 2>&1 or a pipe into head or tail after.
func Same(action, line, dir string) bool {
	return withoutHabits(action, dir) == withoutHabits(line, dir)
}

func withoutHabits(line, dir string) string {
	line = strings.TrimSpace(line)
	for _, quote := range []string{"", `"`, "'"} {
		line = strings.TrimPrefix(line, "cd "+quote+dir+quote+" && ")
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		return line
	}
	pipe, ok := file.Stmts[0].Cmd.(*syntax.BinaryCmd)
	if ok && pipe.Op == syntax.Pipe && isPager(typed(line, pipe.Y)) && int(pipe.End().Offset()) == len(line) {
		line = typed(line, pipe.X)
	}
	return strings.TrimSuffix(line, " 2>&1")
}

func isPager(command string) bool {
	program, options, _ := strings.Cut(command, " ")
	return (program == "head" || program == "tail") && strings.Trim(options, "-n0123456789 ") == ""
}

// Includes reports whether a command line does all of an action, whatever else it does.
func Includes(line, action string) bool {
	var done []string
	for _, c := range commandsIn(line) {
		done = append(done, c.spellings...)
	}
	wanted := slices.DeleteFunc(commandsIn(action), func(c command) bool { return len(c.spellings) == 0 })
	isMissing := func(c command) bool { return !slices.Contains(done, c.spellings[len(c.spellings)-1]) }
	return line == action || len(wanted) > 0 && !slices.ContainsFunc(wanted, isMissing)
}
