package protocol

import "fmt"

// Checkpoint is a state of the files that can be restored.
type Checkpoint struct {
	// Seq is its post; zero for the run's start.
	Seq  int64  `json:"seq"`
	TS   Time   `json:"ts"`
	From string `json:"from"`
	// Text is the start of the post, on one line.
	Text     string   `json:"text"`
	Snapshot Snapshot `json:"snapshot"`
	// Changed counts the files that differ from the last whole checkpoint before.
	Changed int `json:"changed"`
	// Damaged means that part of it is gone, so it can be neither shown nor restored.
	Damaged bool `json:"damaged,omitzero"`
}

// CheckpointDiff is what changed between a post and the checkpoint before it.
type CheckpointDiff struct {
	Seq int64 `json:"seq"`
	// Before and After are the two trees.
	Before string     `json:"before"`
	After  string     `json:"after"`
	Files  []FileDiff `json:"files"`
}

// FileDiff is one file of a CheckpointDiff or a TeamDiff.
type FileDiff struct {
	Change
	// Before is absent for an added file, and After for a deleted one.
	Before FileVersion `json:"before,omitzero"`
	After  FileVersion `json:"after,omitzero"`
	// Patch is a unified diff in git's format, if it was asked for.
	Patch string `json:"patch,omitzero"`
	// Omitted says why Patch shows no lines: "binary" or "large".
	Omitted string `json:"omitted,omitzero"`
	// Added and Deleted count lines. A CheckpointDiff has them, and Note, only with Patch.
	Added   int `json:"added,omitzero"`
	Deleted int `json:"deleted,omitzero"`
	// Note says what the lines do not show: a change of mode or of line ends, or why there are none.
	Note string `json:"note,omitzero"`
}

// FileVersion is a file as a tree holds it.
type FileVersion struct {
	// Mode is git's: 100644, 100755, 120000 (a symlink) or 160000 (a nested repository).
	Mode string `json:"mode"`
	Hash string `json:"hash"`
}

// FileContent is the bytes of a FileVersion.
type FileContent struct {
	// Data is absent if Omitted is "large", and not text if Omitted is "binary".
	Data    []byte `json:"data,omitzero"`
	Omitted string `json:"omitted,omitzero"`
}

// Why a file's lines are not shown.
const (
	OmittedBinary = "binary"
	OmittedLarge  = "large"
)

// RestoreTarget is what to bring back: a checkpoint, or with Undo the files as
// they were before the last restore.
type RestoreTarget struct {
	Seq  int64 `json:"seq"`
	Undo bool  `json:"undo,omitzero"`
	// Ignored brings back only the checkpoint's ignored and left-out files.
	Ignored bool `json:"ignored,omitzero"`
}

// Command is what restores the target in a terminal.
func (t RestoreTarget) Command() string {
	switch {
	case t.Undo:
		return "autodev restore --undo"
	case t.Ignored:
		return fmt.Sprintf("autodev restore %d --ignored", t.Seq)
	}
	return fmt.Sprintf("autodev restore %d", t.Seq)
}

// RestorePreview is what a restore would do.
type RestorePreview struct {
	Shown
	// RestoreTarget has the checkpoint's own seq, which can be earlier than the one asked for.
	RestoreTarget
	// Digest names these very changes, so that no others are made in their place.
	Digest string `json:"digest"`
	// Live means that the run is working or due to be relaunched, so the files may change before it has paused.
	Live bool `json:"live,omitzero"`
	// Interrupted means that this finishes or undoes a restore that stopped halfway.
	Interrupted bool     `json:"interrupted,omitzero"`
	Changes     []Change `json:"changes"`
	Spared      []Spared `json:"spared"`
}

// Spared is a path that a restore leaves alone.
type Spared struct {
	Path string `json:"path"`
	// Why completes "left alone because it ...".
	Why string `json:"why"`
}

// RestoreResult is what a restore did.
type RestoreResult struct {
	RestorePreview
	// Restored is false if there was nothing to do.
	Restored bool `json:"restored"`
	// Unignored lists the files and folders that the restored ignore rules no longer hide, and .git/info/exclude now does.
	Unignored []string `json:"unignored,omitzero"`
}

// Restoring records that a restore is about to change files. Until it is Done,
// the run takes no turn.
type Restoring struct {
	RestoreTarget
	Done bool `json:"done,omitzero"`
}

// PruneResult is what `checkpoints prune` drops.
type PruneResult struct {
	Runs []string `json:"runs"`
	// Refs counts their checkpoints, and the files that their restores saved.
	Refs int `json:"refs"`
	// Damaged names the current run's damaged checkpoints, such as "12". They go too, and Refs counts them.
	Damaged []string `json:"damaged,omitzero"`
}

// CauseRestoring takes the place of CauseRestore in a view, while the restore is still at work. It is never stored.
const CauseRestoring Cause = "restoring"
