package follow

import (
	"io/fs"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
)

// pageSize bounds how many records a follower holds at once.
const pageSize = 200

// Posts returns up to limit posts past after.
func (l Logs) Posts(after int64, limit int) ([]protocol.Post, error) {
	return ledger.Posts(l.Run, after, limit)
}

// LastPost is the seq of the newest post, or zero.
func (l Logs) LastPost() (int64, error) { return journal.LastSeq(l.ThreadPath()) }

// Events returns up to limit of the events past after that rotation has kept.
// Only an empty page means that there are no more.
func (l Logs) Events(after int64, limit int) ([]protocol.Event, error) {
	events, err := l.unbrokenEvents(after, limit)
	if err == nil && len(events) > 0 && events[0].Seq != after+1 {
		// The feed may have rotated between being listed and being read.
		return l.unbrokenEvents(after, limit)
	}
	return events, err
}

func (l Logs) unbrokenEvents(after int64, limit int) (events []protocol.Event, err error) {
	err = journal.ReadEvents(l.FeedPath(), after, func(event protocol.Event) bool {
		if len(events) >= limit || len(events) > 0 && event.Seq != events[len(events)-1].Seq+1 {
			return false
		}
		events = append(events, event)
		return true
	})
	return events, err
}

// LastEvent is the seq of the newest event, or zero.
func (l Logs) LastEvent() (int64, error) { return journal.LastEventSeq(l.FeedPath()) }

// EachPost calls each with every post past after, and returns where to go on from.
func (l Logs) EachPost(after int64, each func(protocol.Post) error) (int64, error) {
	return drain(after, l.Posts, func(post protocol.Post) (int64, error) { return post.Seq, each(post) })
}

// EachEvent is EachPost for the feed.
func (l Logs) EachEvent(after int64, each func(protocol.Event) error) (int64, error) {
	return drain(after, l.Events, func(event protocol.Event) (int64, error) { return event.Seq, each(event) })
}

func drain[T any](after int64, page func(int64, int) ([]T, error), each func(T) (int64, error)) (int64, error) {
	for {
		// What comes before a damaged line is still delivered.
		records, readErr := page(after, pageSize)
		for _, record := range records {
			var err error
			if after, err = each(record); err != nil {
				return after, err
			}
		}
		if readErr != nil || len(records) == 0 {
			return after, readErr
		}
	}
}

// threadFile is nil if there is no thread. It opens the file because Windows
// otherwise looks up its identity only when compared, by path.
func (l Logs) threadFile() fs.FileInfo {
	file, err := os.Open(l.ThreadPath())
	if err != nil {
		return nil
	}
	defer file.Close()
	info, _ := file.Stat()
	return info
}
