package ledger

import (
	"encoding/json"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
)

// fold is a state and how much of each log it covers. It is cached in
// state.json, so that start-up does not grow with the thread.
type fold struct {
	Format int `json:"format"`
	// PID is the daemon's while the run is active, for scripts to read.
	PID          int   `json:"pid"`
	ThreadBytes  int64 `json:"threadBytes"`
	JournalBytes int64 `json:"journalBytes"`
	*rules.State
}

func writeFold(p project.Project, f fold) error {
	f.Format = protocol.FormatVersion
	if f.Status.Active() {
		f.PID = f.Daemon.PID
	}
	data, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return journal.WriteCache(p.StatePath(), data)
}

// cachedFold reads state.json. One that is lost, corrupt, from an older format
// or out of step with the logs gives the fold of nothing, to be rebuilt.
func cachedFold(p project.Project) (fold, error) {
	empty, f := fold{State: rules.New()}, fold{State: &rules.State{}}
	data, _ := os.ReadFile(p.StatePath())
	valid := json.Unmarshal(data, &f) == nil
	switch {
	case f.Format > protocol.FormatVersion:
		return empty, newerFormat(p.StatePath(), f.Format)
	case valid && f.Format == protocol.FormatVersion && f.Status != "" &&
		endsLine(p.ThreadPath(), f.ThreadBytes) && endsLine(p.JournalPath(), f.JournalBytes):
		return f, nil
	default:
		return empty, nil
	}
}

// endsLine reports whether the first size bytes of a log are whole lines.
func endsLine(path string, size int64) bool {
	if size == 0 {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], size-1)
	return err == nil && last[0] == '\n'
}
