package drill

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/demo"
	"autodev/sidecar/internal/journal"
)

// Evidence is what a drill left behind, as it was stored.
type Evidence struct {
	Acts []protocol.Act
	// Posts are the threads of the lead and the lanes.
	Posts []protocol.Post
	// Status is the run's at the end.
	Status protocol.Status
	// Records holds each packet, and each record of an acceptance, by its path.
	Records map[string][]byte
	// Commits are those of the target branch, and Files what each task wrote there.
	Commits []string
	Files   map[string]string
	// Check is what the check printed on a fresh clone.
	Check string
	// Shared means that there were too few accounts for each lane to have its own.
	Shared bool
}

// Gather reads the log, the run's folder on each machine, and the repository at root. The caller adds Status and Shared.
func Gather(ctx context.Context, acts board.Log[protocol.Act], root string, runDirs ...string) (Evidence, error) {
	e := Evidence{Records: map[string][]byte{}, Files: map[string]string{}}
	err := acts.After(ctx, 0, func(_ int64, act protocol.Act) error {
		e.Acts = append(e.Acts, act)
		return nil
	})
	for _, dir := range runDirs {
		threads := []string{filepath.Join(dir, "thread.jsonl")}
		for _, task := range tasks {
			threads = append(threads, filepath.Join(dir, "lanes", task, "thread.jsonl"))
		}
		for _, thread := range threads {
			err = errors.Join(err, journal.ReadAfter(thread, 0, func(post protocol.Post) bool {
				e.Posts = append(e.Posts, post)
				return true
			}))
		}
	}
	for _, packet := range e.packets() {
		for _, path := range []string{packet, acceptanceOf(packet)} {
			if data, err := os.ReadFile(path); err == nil { // The judge says what is missing.
				e.Records[path] = data
			}
		}
	}
	return e, errors.Join(err, e.readRepository(ctx, root))
}

func (e *Evidence) packets() (paths []string) {
	for _, act := range e.Acts {
		switch {
		case act.Handoff != nil:
			paths = append(paths, act.Handoff.Packet)
		case act.Succession != nil && act.Succession.Packet != "":
			paths = append(paths, act.Succession.Packet)
		}
	}
	return paths
}

func acceptanceOf(packet string) string {
	return strings.TrimSuffix(packet, ".json") + ".accepted.json"
}

// readRepository looks at a clone, so that only what was committed counts, and checks it with a script that no agent could edit.
func (e *Evidence) readRepository(ctx context.Context, root string) error {
	clone := filepath.Join(filepath.Dir(root), "judged")
	defer os.RemoveAll(clone)
	commits, err := demo.Shell(ctx, root, "git clone -q . ../judged && git -C ../judged rev-list HEAD")
	if err != nil {
		return err
	}
	e.Commits = strings.Fields(commits)
	for _, task := range tasks {
		text, _ := os.ReadFile(filepath.Join(clone, task+".txt")) // The judge says what is missing.
		e.Files[task] = strings.TrimSpace(string(text))
	}
	e.Check, _ = demo.Shell(ctx, clone, checkScript) // It prints its verdict.
	return nil
}

// Save writes the evidence and the verdict into result.Evidence.
func (e *Evidence) Save(result protocol.DrillResult) error {
	verdict, err := json.MarshalIndent(result, "", "  ")
	var acts bytes.Buffer
	for _, act := range e.Acts {
		err = errors.Join(err, json.NewEncoder(&acts).Encode(act))
	}
	files := map[string][]byte{"drill.json": append(verdict, '\n'), "acts.jsonl": acts.Bytes(), "check.log": []byte(e.Check + "\n")}
	for n, packet := range e.packets() {
		name := filepath.Join("packets", fmt.Sprint(n+1, ".json"))
		files[name], files[acceptanceOf(name)] = e.Records[packet], e.Records[acceptanceOf(packet)]
	}
	err = errors.Join(err, journal.MkdirAll(filepath.Join(result.Evidence, "packets")))
	for name, data := range files {
		if data != nil {
			err = errors.Join(err, os.WriteFile(filepath.Join(result.Evidence, name), data, 0o600))
		}
	}
	return err
}
