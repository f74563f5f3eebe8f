package gate

import (
	"slices"
	"strings"
)

// wrappers are the commands that run another, each with its options that take a value.
var wrappers = map[string]string{
	"sudo": "-u -g -h -p -D --user", "doas": "-u", "env": "-u -C --unset --chdir", "cross-env": "", "dotenv": "-e",
	"command": "", "builtin": "", "exec": "-a", "nohup": "", "setsid": "", "time": "-f -o", "caffeinate": "-t",
	"nice": "-n", "ionice": "-c -n", "stdbuf": "-i -o -e", "timeout": "-s -k", "flock": "-w", "watch": "-n", "busybox": "",
	"xargs": "-I -n -P -L -d -a -s -E", "npx": "-p --package", "bunx": "", "pnpx": "", "uvx": "--from --with", "corepack": "",
	"npm exec": "-p --package -w", "pnpm exec": "", "pnpm dlx": "", "yarn exec": "", "yarn dlx": "", "bun x": "",
	"bundle exec": "", "uv run": "--with --python", "poetry run": "", "pipenv run": "", "pipx run": "",
	"python": "-c", "python3": "-c", "php": "", "node": "-e -p -r", "tsx": "", "source": "", ".": "",
}

// unwrap returns the command that a wrapper runs.
func unwrap(program string, args []string) (inner []string, wraps bool) {
	valued, wraps := wrappers[program]
	if !wraps && len(args) > 0 {
		valued, wraps = wrappers[program+" "+args[0]]
		args = args[1:]
	}
	if !wraps || program == "command" && hasOption(args[:min(len(args), 1)], "vV") {
		return nil, false
	}
	inner = skipOptions(args, valued)
	if (program == "timeout" || program == "flock") && len(inner) > 0 {
		inner = inner[1:] // the duration, or the lock
	}
	for len(inner) > 0 && strings.Contains(inner[0], "=") {
		inner = inner[1:]
	}
	return inner, true
}

func (sh *shell) runWrapped(program string, options, inner []string) (output string) {
	switch program {
	case "command", "builtin":
		return sh.run(inner)
	case "xargs":
		if placeholder := optionValue(options, "-I"); placeholder != "" {
			inner = replaced(inner, placeholder, sh.input)
		} else if len(inner) > 0 {
			inner = slices.Concat(inner, strings.Fields(sh.input))
		}
	}
	child := *sh
	if program == "env" {
		child.dir = sh.resolve(optionValue(options, "-C", "--chdir"))
	}
	return child.run(inner)
}

// skipOptions drops the leading options. valued lists those that take the next word.
func skipOptions(args []string, valued string) []string {
	for len(args) > 0 && isOption(args[0]) {
		if len(args) > 1 && slices.Contains(strings.Fields(valued), args[0]) {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

func operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return len(arg) > 1 && arg[0] == '-' })
}

// hasOption looks for any of the letters among the short options, and for the long ones.
func hasOption(args []string, letters string, long ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		isShort := strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
		return isShort && strings.ContainsAny(arg, letters) || slices.Contains(long, arg)
	})
}

// optionValue reads -X value, -Xvalue or --name=value.
func optionValue(args []string, names ...string) string {
	for i, arg := range args {
		for _, name := range names {
			if value, ok := strings.CutPrefix(arg, name); ok && value != "" {
				return strings.TrimPrefix(value, "=")
			} else if ok && i+1 < len(args) {
				return args[i+1]
			}
		}
	}
	return ""
}
