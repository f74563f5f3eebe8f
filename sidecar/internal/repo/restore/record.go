package restore

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

// record is the last restore: all that it takes to finish or undo it.
type record struct {
	Format int                    `json:"format"`
	Target protocol.RestoreTarget `json:"target"`
	// Before is zero for the undo of half a restore. After is zero until the last step is made.
	Before protocol.Snapshot `json:"before,omitzero"`
	After  protocol.Snapshot `json:"after,omitzero"`
	Steps  []step            `json:"steps"`
}

func (r record) finished() bool { return r.After.Tree != "" }

// interruption says how to go on from an unfinished record.
func (r record) interruption() error {
	if r.Target.Undo {
		return errors.New("an undo stopped halfway; `autodev restore --undo` finishes it")
	}
	return fmt.Errorf("the restore of checkpoint %d stopped halfway; `%s` finishes it, and `autodev restore --undo` takes it back", r.Target.Seq, r.Target.Command())
}

// CheckFinished returns an error, which says how to go on, if the restore in
// the file stopped halfway. An unreadable file is for the next restore to report.
func CheckFinished(file string) error {
	if last, _ := readRecord(file); last != nil && !last.finished() {
		return last.interruption()
	}
	return nil
}

// readRecord returns nil if there has been no restore.
func readRecord(file string) (*record, error) {
	switch last, err := journal.ReadJSON[record](file); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case last.Format > protocol.FormatVersion:
		return nil, journal.NewerFormat(file, last.Format)
	case err != nil:
		return nil, fmt.Errorf("cannot read the record of the last restore; move %s away to go on without its undo: %w", file, err)
	default:
		return &last, nil
	}
}

func (r *Restorer) write(rec record) error {
	rec.Format = protocol.FormatVersion
	data, err := json.Marshal(rec)
	if err != nil {
		return err
	}
	return journal.WriteFile(r.Record, data, 0o600)
}
