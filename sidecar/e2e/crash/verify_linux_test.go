package crash

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/shared/protocol"
)

// verify checks a stopped run against all that it has acknowledged.
func (w *world) verify() {
	w.Helper()
	if _, err := os.Stat(filepath.Join(w.box.Home, overlapFile)); err == nil {
		w.Error("two agents ran at once")
	}
	w.verifyReceipts()
	w.verifyMemory()
	w.verifyRecords()
	w.verifyRepository()
}

func (w *world) verifyReceipts() {
	stored := map[string]string{}
	for _, post := range w.thread() {
		label := labelOf(post.Text)
		if label != "" && stored[label] != "" {
			w.Errorf("the thread has %q twice", label)
		}
		stored[label] = post.Text
	}

	acknowledged := map[string]bool{}
	for receipt := range strings.Lines(read(filepath.Join(w.box.Home, receiptsFile))) {
		how, text, _ := strings.Cut(strings.TrimSpace(receipt), " ")
		label := labelOf(text)
		if acknowledged[how+label] {
			w.Errorf("%s %s was acknowledged, lost, and had to be done again", how, text)
		}
		acknowledged[how+label] = true
		if inMemory := slices.Contains([]string{"remember", "revise", "forget"}, how); !inMemory && !strings.Contains(stored[label], text) {
			w.Errorf("%s %s was acknowledged, and is not on the thread", how, text)
		}
	}
}

func (w *world) verifyMemory() {
	var got, want []string
	for _, entry := range tagPattern.FindAllString(read(w.Project.MemoryPath()), -1) {
		got = append(got, labelOf(entry))
	}
	switch story := w.story(); {
	case strings.Contains(story, "notice"):
		want = []string{"decision"}
	case strings.Contains(story, "built"):
		want = []string{"draft", "aside"}
	}
	if !slices.Equal(got, want) {
		w.Errorf("the memory holds %v, and should hold %v", got, want)
	}
}

func (w *world) verifyRecords() {
	if waiting, malformed, err := w.Inbox().List(); err != nil || len(malformed) > 0 ||
		slices.ContainsFunc(waiting, func(request protocol.Request) bool { return request.Text != "" }) {
		w.Errorf("the inbox still holds %v %v (%v)", waiting, malformed, err)
	}
	open := false
	for line := range strings.Lines(read(w.JournalPath())) {
		var entry protocol.Entry
		w.must(json.Unmarshal([]byte(line), &entry))
		if entry.Launch != nil && open || entry.TurnEnd != nil && !open {
			w.Errorf("turns do not begin and end by turns, at %s", line)
		}
		open = entry.Launch != nil || open && entry.TurnEnd == nil
	}
	cached := w.stateText()
	w.must(os.RemoveAll(w.StatePath()))
	if rebuilt := w.stateText(); rebuilt != cached {
		w.Errorf("state.json differs from the fold of the logs:\n%s\n%s", cached, rebuilt)
	}
}

func (w *world) stateText() string {
	text, err := json.Marshal(w.state())
	w.must(err)
	return string(text)
}

// verifyRepository checks that git is as usable as after a run with no faults.
func (w *world) verifyRepository() {
	w.run("git", "fsck", "--strict", "--no-dangling")
	if staged := w.run("git", "diff", "--cached", "--name-status"); staged != "" {
		w.Errorf("the index is out of step with HEAD:\n%s", staged)
	}
	if litter := w.run("sh", "-c", "git log --format= --name-only | grep -v '/\\.git' | grep '/\\.' || true"); litter != "" {
		w.Errorf("a baseline committed temporary files:\n%s", litter)
	}
	w.must(filepath.WalkDir(filepath.Join(w.Project.Root, ".git"), func(path string, file fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".lock") && !strings.HasPrefix(file.Name(), ".") {
			w.Errorf("%s is left behind", path)
		}
		return err
	}))
}

// story is the thread less what differs between any two runs.
func (w *world) story() string {
	var story strings.Builder
	for _, post := range w.thread() {
		fmt.Fprintln(&story, post.Seq, post.From, post.Kind, labelOf(post.Text), post.Credit)
	}
	return story.String()
}
