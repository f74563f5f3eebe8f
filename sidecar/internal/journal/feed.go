package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"autodev/shared/protocol"
)

// The feed takes at most feedFileMB * (feedBackups + 1) on disk.
const (
	feedFileMB  = 10
	feedBackups = 3
)

// Feed is the writing end of events.jsonl. It is rotated and never synced, so
// nothing may depend on it. It is safe for concurrent use.
type Feed struct {
	mask func(string) string
	mu   sync.Mutex
	out  *lumberjack.Logger
	seq  int64
	torn bool
}

// OpenFeed goes on from the feed's last event. Each event's text goes through mask.
func OpenFeed(path string, mask func(string) string) (*Feed, error) {
	seq, err := LastEventSeq(path)
	if err != nil {
		return nil, err
	}
	// The last writer may have died in mid-line.
	return &Feed{
		out:  &lumberjack.Logger{Filename: path, MaxSize: feedFileMB, MaxBackups: feedBackups},
		mask: mask,
		seq:  seq,
		torn: true,
	}, nil
}

// Emit numbers, dates and appends an event. Losing one must not stop a run,
// so a failure is only logged.
func (f *Feed) Emit(event protocol.Event) {
	event.Text, event.Tool = f.mask(event.Text), f.mask(event.Tool)
	f.mu.Lock()
	defer f.mu.Unlock()
	event.Seq, event.TS = f.seq+1, protocol.At(time.Now())
	if err := f.write(event); err != nil {
		slog.Warn("cannot write to the feed", "error", err)
		f.torn = true
		return
	}
	f.seq++
}

// Note adds a line of news.
func (f *Feed) Note(format string, args ...any) {
	f.Emit(protocol.Event{Type: protocol.EventNote, Text: fmt.Sprintf(format, args...)})
}

// Warn adds a warning.
func (f *Feed) Warn(format string, args ...any) {
	f.Emit(protocol.Event{Type: protocol.EventWarning, Text: fmt.Sprintf(format, args...)})
}

func (f *Feed) write(event protocol.Event) error {
	if f.torn {
		if err := f.dropTornLine(); err != nil {
			return err
		}
		f.torn = false
	}
	line, err := encode(event)
	if err == nil {
		_, err = f.out.Write(line)
	}
	return err
}

func (f *Feed) dropTornLine() error {
	file, err := os.OpenFile(f.out.Filename, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	end, _, err := bisect(file, f.seq)
	if err != nil {
		return err
	}
	return errors.Join(f.out.Close(), file.Truncate(end))
}

// Close closes the file.
func (f *Feed) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.out.Close()
}

// ReadEvents calls each with the events past after that rotation has kept,
// until it returns false. It passes over lines that a power cut has damaged.
func ReadEvents(path string, after int64, each func(protocol.Event) bool) error {
	files := feedFiles(path)
	for _, file := range files {
		for event, err := range recordsAfter[protocol.Event](file, after) {
			if _, damaged := errors.AsType[*DamageError](err); damaged {
				continue
			} else if err != nil {
				return err
			}
			// A gap may be a file that was rotated after the listing.
			if event.Seq > after+1 && !slices.Equal(files, feedFiles(path)) {
				return ReadEvents(path, after, each)
			}
			if after = event.Seq; !each(*event) {
				return nil
			}
		}
	}
	return nil
}

// LastEventSeq is the seq of the feed's newest event, or zero.
func LastEventSeq(path string) (int64, error) {
	for _, file := range slices.Backward(feedFiles(path)) {
		if seq, err := LastSeq(file); seq > 0 || err != nil {
			return seq, err
		}
	}
	return 0, nil
}

// feedFiles lists the feed's files, oldest first: rotated ones have the time in their names.
func feedFiles(path string) []string {
	dir, name := filepath.Split(path)
	ext := filepath.Ext(name)
	rotated, _ := fs.Glob(os.DirFS(dir), strings.TrimSuffix(name, ext)+"-*"+ext)
	for i, file := range rotated {
		rotated[i] = filepath.Join(dir, file)
	}
	return append(rotated, path)
}
