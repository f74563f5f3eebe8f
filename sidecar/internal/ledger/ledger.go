// Package ledger joins a run's logs to its rules: it masks a record, stores and syncs it,
// and only then folds it into the state. It decides nothing.
package ledger

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/secret"
)

// ErrLocked means that another process holds the run's lock.
var ErrLocked = errors.New("the run is in use by another AutoDev process")

// Ledger is the one writer of a run's logs. It is not safe for concurrent use,
// except for its Feed.
type Ledger struct {
	// State is the fold of all that has been stored. Change it only by storing.
	State *rules.State
	Feed  *journal.Feed
	// Secrets are masked in all that is stored. A lane is given the run's, before its first record.
	Secrets *secret.Known

	run             runs.Run
	lock            *flock.Flock
	thread, journal *journal.Log
	versioned       bool
}

// Lock takes the run's lock without reading its logs, or returns ErrLocked.
func Lock(run runs.Run) (*flock.Flock, error) {
	if err := run.MakeDir(); err != nil {
		return nil, err
	}
	lock := flock.New(run.LockPath())
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("lock %s: %w", run.LockPath(), err)
	case !locked:
		return nil, ErrLocked
	}
	return lock, nil
}

// IsLocked reports whether some process holds the run's lock.
func IsLocked(run runs.Run) bool {
	lock := flock.New(run.LockPath())
	defer func() { _ = lock.Close() }()
	isFree, err := lock.TryRLock()
	return err == nil && !isFree
}

// Open takes the run's lock and reads its state.
func Open(run runs.Run) (*Ledger, error) {
	lock, err := Lock(run)
	if err != nil {
		return nil, err
	}
	l := &Ledger{run: run, lock: lock, Secrets: new(secret.Known)}
	if err := l.open(); err != nil {
		return nil, errors.Join(err, l.release())
	}
	return l, nil
}

func (l *Ledger) open() error {
	if err := l.run.FinishArchive(); err != nil {
		return err
	}
	f, err := readFold(l.run)
	if err != nil {
		return err
	}
	l.State = f.State
	if l.thread, err = journal.OpenLog(l.run.ThreadPath(), f.ThreadBytes); err != nil {
		return err
	}
	if l.journal, err = journal.OpenLog(l.run.JournalPath(), f.JournalBytes); err != nil {
		return err
	}
	// A crash can leave the last request carried out and still in the inbox. It
	// goes now, while the state still remembers it.
	if id := l.State.Request; id != "" {
		if err := l.run.Inbox().Remove(id); err != nil {
			return err
		}
	}
	l.Feed, err = journal.OpenFeed(l.run.FeedPath(), func(text string) string { return l.Secrets.Mask(text) })
	return err
}

// Post appends a post to the thread, and returns it with its seq and time.
func (l *Ledger) Post(post protocol.Post) (protocol.Post, error) {
	if !l.versioned {
		if err := l.Record(protocol.Entry{}); err != nil {
			return post, err
		}
	}
	if !mayBeTyped(post) {
		post = MaskPost(l.Secrets, post)
	}
	post.Seq, post.TS = l.State.Seq+1, protocol.At(time.Now())
	if err := l.thread.Append(post); err != nil {
		return post, fmt.Errorf("store a post: %w", err)
	}
	l.State.ApplyPost(post)
	l.Feed.Emit(protocol.Event{Type: protocol.EventPost, From: post.From, Post: post.Seq, Text: post.Text})
	return post, nil
}

// Record appends an entry to the journal.
func (l *Ledger) Record(entry protocol.Entry) error {
	entry = maskEntry(l.Secrets, entry)
	entry.After, entry.TS = l.State.Seq, protocol.At(time.Now())
	if !l.versioned {
		entry.Format = protocol.FormatVersion
	}
	if err := l.journal.Append(entry); err != nil {
		return fmt.Errorf("store a journal entry: %w", err)
	}
	l.versioned = true
	l.State.ApplyEntry(entry)
	if entry.Daemon != nil || entry.Status != nil {
		l.Feed.Emit(protocol.Event{Type: protocol.EventStatus, Status: l.State.Status, Text: l.State.Reason})
	}
	// After these the run has time to spare: nothing is waiting on the next record.
	if entry.Daemon != nil || entry.Status != nil || entry.Agent != nil {
		l.save()
	}
	return nil
}

// Store appends whichever a record holds.
func (l *Ledger) Store(record rules.Record) error {
	if record.Entry != nil {
		return l.Record(*record.Entry)
	}
	_, err := l.Post(*record.Post)
	return err
}

// save refreshes state.json. It is a cache, so a failure costs only time.
func (l *Ledger) save() {
	f := fold{Format: protocol.FormatVersion, Release: protocol.Release, ThreadBytes: l.thread.Size(), JournalBytes: l.journal.Size(), State: l.State}
	if err := writeFold(l.run, f); err != nil {
		slog.Warn("cannot save the state", "error", err)
	}
}

// Close saves the state and gives up the lock.
func (l *Ledger) Close() error {
	l.save()
	return l.release()
}

func (l *Ledger) release() (err error) {
	if l.Feed != nil {
		err = l.Feed.Close()
	}
	for _, log := range []*journal.Log{l.thread, l.journal} {
		if log != nil {
			err = errors.Join(err, log.Close())
		}
	}
	return errors.Join(err, l.lock.Unlock())
}
