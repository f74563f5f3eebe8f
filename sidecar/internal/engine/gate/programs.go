package gate

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// someName stands for the name of some file in a known folder.
const someName = "(name)"

// run follows one command, and returns a guess at what it prints.
func (sh *shell) run(words []string) (output string) {
	if sh.spent += len(words); len(words) == 0 || sh.spent > maxWork {
		return ""
	}
	program, args := programName(words[0]), words[1:]
	if inner, wraps := unwrap(program, args); wraps {
		return sh.runWrapped(program, args[:len(args)-len(inner)], inner)
	}
	sh.writes(written(program, args)...)
	switch program {
	case "autodev":
		sh.autodev(args)
	case "cd", "pushd":
		sh.changeDir(append(operands(args), sh.home)[0])
	case "popd":
		sh.changeDir("-")
	case "read":
		for _, name := range operands(args) {
			sh.variables[name] = cmp.Or(sh.input, someName)
		}
	case "eval":
		sh.subshell().script(strings.Join(args, " "))
	case "trap":
		sh.subshell().script(append(operands(args), "")[0])
	case "sh", "bash", "dash", "ash", "ksh", "zsh":
		sh.runShell(words)
	case "ssh":
		sh.runRemotely(skipOptions(args, "-p -i -o -l -F -J -L -R"))
	case "rm", "rmdir", "unlink", "shred", "rimraf", "remove-item":
		sh.deletes(operands(args)...)
	case "find":
		return sh.find(args)
	case "rsync":
		sh.rsync(args)
	case "git":
		sh.git(args)
	default:
		if does := listed(program, args, sh.input); does != "" {
			sh.irreversible(does)
		}
	}
	return sh.output(program, args)
}

// programName drops a program's folder, its extension on Windows, and the version in `npx name@1`.
func programName(word string) string {
	name, _, _ := strings.Cut(strings.ToLower(path.Base(slashed(word))), "@")
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

func (sh *shell) changeDir(to string) {
	if to == "-" {
		to = cmp.Or(sh.variables["OLDPWD"], sh.Dir)
	}
	sh.variables["OLDPWD"], sh.dir = sh.dir, sh.resolve(to)
}

func (sh *shell) runShell(words []string) {
	switch from, to := scriptIn(append([]string{"sh"}, words[1:]...), 0); {
	case from < to:
		sh.subshell().script(words[from])
	case slices.Contains(words, "-n"): // only checks the syntax
	case len(operands(words[1:])) > 0:
		sh.subshell().run(skipOptions(words[1:], "-o"))
	default:
		reader := sh.subshell()
		reader.input = ""
		reader.script(sh.input)
	}
}

func (sh *shell) runRemotely(hostAndCommand []string) {
	if len(hostAndCommand) > 0 {
		remote := sh.subshell()
		remote.dir, remote.input = "/(remote)", ""
		remote.script(cmp.Or(strings.Join(hostAndCommand[1:], " "), sh.input))
	}
}

// find returns a path for each folder that it searches.
func (sh *shell) find(args []string) string {
	var found []string
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P"}, args[0]) {
		args = args[1:]
	}
	for ; len(args) > 0 && !isOption(args[0]) && args[0] != "(" && args[0] != "!"; args = args[1:] {
		found = append(found, path.Join(args[0], someName))
	}
	if len(found) == 0 {
		found = []string{someName}
	}
	for i, arg := range args {
		if sh.spent += statementWork; sh.spent > maxWork {
			break
		}
		switch arg {
		case "-delete":
			sh.deletes(found...)
		case "-exec", "-execdir", "-ok":
			command := args[i+1:]
			if end := slices.IndexFunc(command, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
				command = command[:end]
			}
			for _, name := range found {
				sh.subshell().run(replaced(command, "{}", name))
			}
		}
	}
	return strings.Join(found, " ")
}

func (sh *shell) rsync(args []string) {
	paths := operands(args)
	deletes := slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--delete") })
	switch {
	case len(paths) < 2 || hasOption(args, "n", "--dry-run"):
	case strings.Index(paths[len(paths)-1], ":") > 1:
		sh.irreversible(deploys)
	case deletes:
		sh.deletes(path.Join(paths[len(paths)-1], someName))
	}
}

// output guesses what a command prints, in case that is used as a path, a script or a query.
func (sh *shell) output(program string, args []string) string {
	names := operands(args)
	switch program {
	case "echo", "printf", "realpath", "readlink":
		return strings.Join(names, " ")
	case "pwd":
		return sh.dir
	case "dirname":
		return path.Dir(strings.Join(names, " "))
	case "mktemp":
		return path.Join(append(slices.Clone(sh.Temp), unknownPath)[0], someName)
	case "ls":
		return path.Join(append(names, ".")[0], someName)
	case "git":
		if slices.Contains(args, "--show-toplevel") {
			return sh.Checkout
		}
		return someName
	case "cat", "grep", "rg", "fd", "head", "tail", "sort", "uniq", "sed", "awk", "cut", "tr", "jq", "tee":
		return cmp.Or(sh.input, someName)
	case "basename", "date", "seq", "whoami", "id", "uname":
		return someName
	}
	return unknownPath
}

func replaced(words []string, placeholder, value string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, placeholder, value)
	}
	return words
}
