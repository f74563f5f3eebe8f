package gate

import (
	"path"
	"slices"
	"strings"
)

// Place is where a command line runs. Its paths are absolute, with forward slashes.
type Place struct {
	// Dir is the folder that the line starts in.
	Dir      string
	Checkout string
	// IsCopy means that Checkout is a throw-away copy, where nothing can be lost.
	IsCopy bool
	Temp   []string
	// Own is AutoDev's folder, in each spelling. Agents write there only in Checkout and Worktrees.
	Own       []string
	Worktrees string
	// Env is the shell's environment, as NAME=value.
	Env []string
}

// Effects is what a command line does that AutoDev guards against.
type Effects struct {
	Irreversible []Irreversible
	// Discards is set if it throws away uncommitted work, which a checkpoint can keep.
	Discards bool
	// Cleans is the command, if any, that deletes every untracked file of the checkout.
	Cleans string
	// Stashes is set if it adds to the checkout's stash, or takes from it.
	Stashes bool
	// Usurps completes "This command …" if it acts as the user, which no gate can allow.
	Usurps string
	// Pushes are those that send commits.
	Pushes []Push
	// changesRefs is set once it has run a git command that may make a commit, or move a branch or a remote.
	changesRefs bool
}

// Irreversible is one command on the built-in list.
type Irreversible struct {
	// Command is the part of the line that does it, as typed.
	Command string
	// Does completes "This command …".
	Does string
}

// Classify reads a command line as the shell would, taking every branch.
func Classify(line string, place Place) Effects {
	sh := shell{findings: &findings{Place: place}, dir: place.Dir, variables: map[string]string{}}
	for _, entry := range place.Env {
		name, value, _ := strings.Cut(entry, "=")
		sh.variables[name] = value
	}
	sh.home = slashed(sh.variables["HOME"])
	sh.script(strings.ReplaceAll(line, "\r\n", "\n"))
	if sh.spent > maxWork {
		sh.Irreversible = append(sh.Irreversible, Irreversible{line, "is too intricate to check"})
	}
	return sh.Effects
}

// unknownPath stands for a path that cannot be known, and so may be anywhere.
const unknownPath = "/(unknown)"

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// resolve makes a path absolute. A drive letter counts as a root.
func (sh shell) resolve(name string) string {
	name = slashed(name)
	if path.IsAbs(name) || len(name) > 2 && name[1:3] == ":/" {
		return path.Clean(name)
	}
	return path.Join(sh.dir, name)
}

func within(dir, name string) bool {
	return dir != "" && (name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/"))
}

// isScratch reports whether a path is in a temp folder, and holds nothing of the user's.
func (r *findings) isScratch(name string) bool {
	return !within(name, r.Checkout) && slices.ContainsFunc(r.Temp, func(temp string) bool {
		isHome := within(temp, r.home) && within(r.home, name)
		return within(temp, name) && name != temp && name != temp+"/*" && !isHome
	})
}

// deletes notes that the files at these paths are deleted.
func (sh shell) deletes(names ...string) {
	sh.writes(names...)
	for _, name := range names {
		switch target := sh.resolve(name); {
		case name == "", sh.IsCopy && within(sh.Checkout, target):
		case target == sh.Checkout, target == sh.Checkout+"/.git", target == sh.Checkout+"/.*", target == sh.Checkout+"/.git/objects":
			sh.irreversible("deletes the repository")
		case target == sh.Checkout+"/*":
			sh.Discards = true
		case within(unknownPath, target):
			sh.irreversible("deletes a path that cannot be known before it runs")
		case !within(sh.Checkout, target) && !sh.isScratch(target):
			sh.irreversible("deletes files outside the checkout and the temp folder")
		}
	}
}

func (sh shell) irreversible(does string) {
	if found := (Irreversible{sh.command, does}); !slices.Contains(sh.Irreversible, found) {
		sh.Irreversible = append(sh.Irreversible, found)
	}
}
