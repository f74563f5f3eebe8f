package agent

import (
	"errors"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/sandbox"
)

// Request is something that an agent wants to do. It has a Command or a Deed.
type Request struct {
	// Command is a shell command line, and Dir the folder that it starts in.
	Command string
	Dir     string
	// Deed names anything else in one line, such as "Write /etc/hosts". The
	// same deed must get the same name, because the user approves it by name.
	Deed string
}

// ErrPosted refuses whatever an agent would do after its post.
var ErrPosted = errors.New("not run: your post was delivered and ended your turn, so stop now")

// Ask decides a request: nil lets it go ahead, and an error's text is advice
// for the model. An adapter asks about every shell command, and about each
// permission request that its own policy does not cover. It asks once, and only
// when nothing else would refuse, because a yes may use up an approval.
func (t Turn) Ask(request Request) error {
	switch {
	case t.HasPosted():
		return ErrPosted
	case t.Permit == nil:
		return errors.New("not run: this turn may run nothing")
	}
	return t.Permit(request)
}

// Guard refuses an edit, whatever is approved, in one of ReadDirs, or in the
// run's own folder, where a file could pass for the user's word.
func (t Turn) Guard(path string) error {
	path = disk.RelativeTo(t.Dir, path)
	dirs := slices.Clone(t.ReadDirs)
	for _, entry := range t.Env {
		// A run's worktree lies inside its folder.
		if runDir, ok := strings.CutPrefix(entry, protocol.EnvRunDir+"="); ok && (!Holds(runDir, t.Dir) || !Holds(t.Dir, path)) {
			dirs = append(dirs, runDir)
		}
	}
	for _, dir := range dirs {
		if Holds(dir, path) {
			return errors.New("not done: " + dir + " is only for reading")
		}
	}
	return nil
}

// Holds reports whether path is dir or lies in it, once links are followed.
func Holds(dir, path string) bool {
	return sandbox.Holds(sandbox.Resolve(dir), sandbox.Resolve(path))
}
