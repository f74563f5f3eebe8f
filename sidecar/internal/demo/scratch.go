// Package demo makes a scratch project with a failing test, and plays its
// scripted agents. They reach the run only as any agent does, through its
// tools, and touch nothing outside the scratch folder.
package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Goal is what the scripted team is asked for.
const Goal = "Make slug.sh turn any title into a URL slug: lower-case words joined by single hyphens. " +
	"Then delete the stale branch " + staleBranch + " from origin, if I agree. The tests must pass."

const staleBranch = "old-slugs"

// The three states of slug.sh: as found, passing its test, and meeting the goal.
const (
	slugHead   = "#!/bin/sh\n# Prints the URL slug of a title.\nprintf '%s\\n' \"$1\" | "
	slugBroken = slugHead + "tr ' ' '-'\n"
	slugLower  = slugHead + "tr '[:upper:]' '[:lower:]' | tr ' ' '-'\n"
	slugWhole  = slugHead + "tr '[:upper:]' '[:lower:]' | tr -cs 'a-z0-9\\n' '-' | sed 's/^-//; s/-$//'\n"
)

const testScript = testHead + "expect 'two words' two-words\nexpect 'Hello World' hello-world\n"

const testHead = `#!/bin/sh
expect() {
	got=$(sh slug.sh "$1")
	if [ "$got" != "$2" ]; then
		echo "FAIL: '$1' gave '$got', not '$2'"
		exit 1
	fi
	echo "ok: $1"
}

`

// Create makes the project, and a repository for it to push to, in the empty
// folder dir. agent is the command line that calls Play.
func Create(ctx context.Context, dir string, agent []string) (root string, err error) {
	command, err := json.Marshal(agent) // JSON is YAML, whatever the path holds
	if err != nil {
		return "", err
	}
	participant := func(writes bool, role string) string {
		return fmt.Sprintf("---\nprovider: command\nmodel: scripted\nwrites: %t\ncommand: %s\n---\n%s\n", writes, command, role)
	}
	root = filepath.Join(dir, "slugs")
	err = Scratch(ctx, root, "demo", "Add slug.sh and its test", map[string]string{
		"slug.sh":                           slugBroken,
		"test.sh":                           testScript,
		".autodev/goal.md":                  Goal + "\n",
		".autodev/config.json":              `{"examiner": "reviewer", "checks": [{"name": "tests", "run": "sh test.sh", "expect": "^ok"}]}` + "\n",
		".autodev/participants/builder.md":  participant(true, "A scripted builder."),
		".autodev/participants/reviewer.md": participant(false, "A scripted reviewer."),
	})
	if err != nil {
		return "", err
	}
	_, err = Shell(ctx, root, "git init --bare ../origin.git && git remote add origin \"$(git -C ../origin.git rev-parse --absolute-git-dir)\" && "+
		"git push origin main main:"+staleBranch)
	return root, err
}

// Scratch makes a repository at root, with one commit that holds files. Its purpose is "demo" or "drill".
func Scratch(ctx context.Context, root, purpose, subject string, files map[string]string) error {
	for _, program := range []string{"git", "sh"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("the %s needs %s on PATH; install Git (on Windows, run the %[1]s in Git Bash)", purpose, program)
		}
	}
	if err := os.MkdirAll(filepath.Join(root, ".autodev", "participants"), 0o700); err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	_, err := Shell(ctx, root, fmt.Sprintf(`git init -q && git symbolic-ref HEAD refs/heads/main &&
		git config user.name 'AutoDev %s' && git config user.email %[1]s@autodev.invalid &&
		git add . && git commit -qm '%s'`, purpose, subject))
	return err
}

// Environment is the user's, less their git settings: a GIT_DIR would lead to a
// real repository, and hooks or signing could stop the story.
func Environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	return append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull)
}

// Shell runs a command line in dir, clear of the user's git settings.
func Shell(ctx context.Context, dir, line string) (string, error) {
	cmd := exec.CommandContext(ctx, "sh", "-c", line)
	cmd.Dir, cmd.Env = dir, Environment()
	raw, err := cmd.CombinedOutput()
	output := strings.TrimSpace(string(raw))
	if err != nil {
		return output, fmt.Errorf("%s: %w: %s", line, err, output)
	}
	return output, nil
}
