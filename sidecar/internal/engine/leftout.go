package engine

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/secret"
)

// maxNamedSecrets is how many left-out files one message names.
const maxNamedSecrets = 20

// nameLeftOut warns of each file once in a run. It warns before it records, so
// a crash can repeat a warning but not lose one.
func (e *engine) nameLeftOut(files []protocol.LeftOut) error {
	for i := range files {
		if files[i].Why == repo.WhyNested {
			files[i].Path += "/" // or a restore would take the folder for one that checkpoints lack
		}
	}
	files, last := e.state.Unnamed(files)
	if len(files) == 0 {
		return nil
	}
	for _, file := range files {
		from := "baselines and checkpoints"
		if file.Why == repo.WhyNested || file.Why == repo.WhyKnownSecret {
			from = "baselines"
		}
		e.Warn("%s is left out of %s because it %s.", file.Path, from, file.Why)
	}
	if last {
		e.Warn("%d files have been left out, and no more will be named; list such files in .gitignore.", rules.MaxLeftOut)
	}
	return e.ledger.Record(protocol.Entry{LeftOut: files})
}

// checkLeftOutSecrets keeps work from going missing in silence because it looks like a
// secret. It refuses the first claim of work that would lack such a file, and
// adds to a done what it still lacks. It goes by the last snapshot.
func (t *turn) checkLeftOutSecrets(post *protocol.Post) error {
	if post.Kind != protocol.WorkDone && post.Kind != protocol.Done {
		return nil
	}
	list := t.secretsWritten()
	if list == "" {
		return nil
	}
	if t.noteTold(string(post.Kind) + list) {
		return fmt.Errorf("not posted, as these files will be missing from the work:%s\n"+
			"If one is your own work and holds only made-up values, `git add` it. Never add a real credential. Then post again", list)
	}
	if post.Kind == protocol.Done {
		post.Text += "\n\nAutoDev left these files out of the work:" + list
	}
	return nil
}

// secretsWritten lists, a line each, the files that were written during the run
// and are left out as secrets. A .env is never meant to be committed, so it is not listed.
func (e *engine) secretsWritten() string {
	var lines []string
	for _, file := range e.repo.LeftOut() {
		if !repo.IsSecret(file) || secret.IsEnvFile(path.Base(file.Path)) {
			continue
		}
		if info, err := os.Lstat(filepath.Join(e.repo.Root(), file.Path)); err == nil && info.ModTime().After(e.state.Began.Time) {
			lines = append(lines, fmt.Sprintf("\n- %q %s", file.Path, file.Why))
		}
	}
	if more := len(lines) - maxNamedSecrets; more > 0 {
		lines = append(lines[:maxNamedSecrets], fmt.Sprintf("\n- and %d more", more))
	}
	return strings.Join(lines, "")
}
