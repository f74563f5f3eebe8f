package ledger

import (
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// Read returns a run's state. It takes no lock and writes nothing.
func Read(run runs.Run) (*rules.State, error) {
	f, err := readFold(run)
	return f.State, err
}

// Verify reads both logs from their first line, where Read trusts state.json
// for most of them, and returns the first damage. It writes nothing.
func Verify(run runs.Run) error {
	_, err := fold{State: rules.New()}.advance(run)
	return err
}

// readFold starts from state.json and applies what the logs hold beyond it.
func readFold(run runs.Run) (fold, error) {
	f, err := cachedFold(run)
	if err != nil {
		return f, err
	}
	return f.advance(run)
}

func (f fold) advance(run runs.Run) (fold, error) {
	posts, err := journal.OpenReader[protocol.Post](run.ThreadPath(), f.ThreadBytes)
	if err != nil {
		return f, err
	}
	defer posts.Close()
	entries, err := journal.OpenReader[protocol.Entry](run.JournalPath(), f.JournalBytes)
	if err != nil {
		return f, err
	}
	defer entries.Close()

	err = merge(run, f.State, posts, entries)
	f.ThreadBytes, f.JournalBytes = posts.Offset(), entries.Offset()
	return f, err
}

// merge applies both logs in the order that they were written, even while
// their writer goes on.
func merge(run runs.Run, state *rules.State, posts *journal.Reader[protocol.Post], entries *journal.Reader[protocol.Entry]) (err error) {
	var post *protocol.Post
	var entry *protocol.Entry
	for {
		// Once a record can be read, so can all that came before it in the other
		// log. So after finding one, the other log gets another look.
		for range 2 {
			if entry == nil {
				if entry, err = entries.Next(); err != nil {
					return err
				}
			}
			if post == nil {
				if post, err = posts.Next(); err != nil {
					return err
				}
			}
			if post == nil && entry == nil {
				return nil
			}
		}
		switch {
		case entry != nil && entry.Format > protocol.FormatVersion:
			return journal.NewerFormat(run.JournalPath(), entry.Format)
		case entry != nil && post == nil && entry.After > state.Seq+1: // one may have been set aside as torn
			return fmt.Errorf("%s ends at post %d, but the run had reached post %d; put the missing lines back, or run `autodev new-run` to archive the run",
				run.ThreadPath(), state.Seq, entry.After)
		case entry != nil && (post == nil || entry.After < post.Seq):
			state.ApplyEntry(*entry)
			entry = nil
		case post.Seq != state.Seq+1:
			return posts.Damage(fmt.Errorf("its seq is %d, not %d", post.Seq, state.Seq+1))
		default:
			state.ApplyPost(*post)
			post = nil
		}
	}
}
