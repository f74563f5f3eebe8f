package journal

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math"
	"os"
)

// ReadAfter calls each with the records of a numbered log whose seq is above
// after, in order, until it returns false. Seqs only grow, so the first is found
// by bisecting the file, and no index has to be kept true.
func ReadAfter[T any](path string, after int64, each func(T) bool) error {
	for record, err := range recordsAfter[T](path, after) {
		if err != nil || !each(*record) {
			return err
		}
	}
	return nil
}

// recordsAfter yields what Next returns, from the first record whose seq is above after to the end.
func recordsAfter[T any](path string, after int64) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		r, _, err := seek[T](path, after)
		if err != nil {
			yield(nil, err)
			return
		}
		defer r.Close()
		for {
			if record, err := r.Next(); record == nil && err == nil || !yield(record, err) {
				return
			}
		}
	}
}

// LastSeq is the seq of a numbered log's last record, or zero.
func LastSeq(path string) (int64, error) {
	r, last, err := seek[struct{}](path, math.MaxInt64)
	if err != nil {
		return 0, err
	}
	return last, r.Close()
}

// OpenNumbered is OpenLog for a numbered log that has not been read. It also returns LastSeq.
func OpenNumbered(path string) (*Log, int64, error) {
	r, last, err := seek[struct{}](path, math.MaxInt64)
	if err != nil {
		return nil, 0, err
	}
	defer r.Close()
	log, err := OpenLog(path, r.Offset())
	return log, last, err
}

// seek opens a numbered log just past the last record whose seq is at most
// after, and returns that seq.
func seek[T any](path string, after int64) (*Reader[T], int64, error) {
	r, err := OpenReader[T](path, 0)
	if err != nil {
		return nil, 0, err
	}
	if r.file == nil {
		r.path = "" // a log made from now on has not been searched, so it stays unread
		return r, 0, nil
	}
	end, seq, err := bisect(r.file, after)
	if err != nil {
		return nil, 0, errors.Join(err, r.Close())
	}
	r.moveTo(end)
	return r, seq, nil
}

// bisect finds the last record whose seq is at most after, and returns where it
// ends and its seq.
func bisect(file *os.File, after int64) (end, seq int64, err error) {
	info, err := file.Stat()
	if err != nil {
		return 0, 0, err
	}
	lines := bufio.NewReader(nil)
	for high := info.Size(); end < high; {
		middle := end + (high-end)/2
		// From one byte back, the first line break is the one before any line that starts at middle.
		back := min(middle, 1)
		lines.Reset(from(file, middle-back))
		switch found, length, err := firstRecord(lines, back > 0, high-middle+back); {
		case err != nil && !errors.Is(err, io.EOF):
			return 0, 0, err
		case err == nil && found <= after:
			end, seq = middle-back+length, found
		default:
			high = middle
		}
	}
	return end, seq, nil
}

// firstRecord returns the seq of the first record that starts within limit
// bytes, and where it ends; io.EOF if there is none. It passes over damage.
func firstRecord(lines *bufio.Reader, midLine bool, limit int64) (seq, end int64, err error) {
	for ; end < limit; midLine = false {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return 0, 0, err
		}
		end += int64(len(line))
		var record struct{ Seq int64 }
		if !midLine && json.Unmarshal(bare(line), &record) == nil && record.Seq > 0 {
			return record.Seq, end, nil
		}
	}
	return 0, 0, io.EOF
}
