package ledger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// fold is a state and how much of each log it covers. It is cached in
// state.json, so that start-up does not grow with the thread.
type fold struct {
	Format int `json:"format"`
	// Release made the fold. Another may draw other facts from the same logs.
	Release string `json:"release"`
	// PID is the daemon's while the run is active, for scripts to read.
	PID          int   `json:"pid"`
	ThreadBytes  int64 `json:"threadBytes"`
	JournalBytes int64 `json:"journalBytes"`
	*rules.State
}

func writeFold(run runs.Run, f fold) error {
	if f.Status.Active() {
		f.PID = f.Daemon.PID
	}
	data, err := json.Marshal(f)
	if err != nil {
		return err
	}
	body := bytes.TrimSuffix(data, []byte("}"))
	return journal.WriteCache(run.StatePath(), append(body, f.seal(run, body)...))
}

// cachedFold reads state.json. One that is lost, corrupt, from another release
// or out of step with the logs gives the fold of nothing, to be rebuilt.
func cachedFold(run runs.Run) (fold, error) {
	empty, f := fold{State: rules.New()}, fold{State: &rules.State{}}
	data, _ := os.ReadFile(run.StatePath())
	valid := json.Unmarshal(data, &f) == nil
	body := data[:max(bytes.LastIndex(data, []byte(sealKey)), 0)]
	switch {
	case f.Format > protocol.FormatVersion:
		return empty, journal.NewerFormat(run.StatePath(), f.Format)
	case valid && f.Release == protocol.Release && string(data[len(body):]) == f.seal(run, body):
		return f, nil
	default:
		return empty, nil
	}
}

const (
	sealKey = `,"checksum":`
	// sealedLogBytes is how much of each log, back from where the fold ends, the checksum covers.
	sealedLogBytes = 512
)

// seal is the end of state.json: a checksum of the rest of it and of the logs'
// last bytes, which ties it to the logs that it was folded from.
func (f fold) seal(run runs.Run, body []byte) string {
	sum := crc32.NewIEEE()
	sum.Write(body)
	copyEnd(sum, run.ThreadPath(), f.ThreadBytes)
	copyEnd(sum, run.JournalPath(), f.JournalBytes)
	return fmt.Sprintf("%s%d}\n", sealKey, sum.Sum32())
}

// copyEnd copies the bytes just before end. A log that cannot be read only fails to match.
func copyEnd(w io.Writer, path string, end int64) {
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		start := max(end-sealedLogBytes, 0)
		_, _ = io.CopyN(w, io.NewSectionReader(file, start, sealedLogBytes), end-start)
	}
}
