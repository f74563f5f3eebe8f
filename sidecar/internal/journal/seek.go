package journal

import (
	"bufio"
	"bytes"
	"errors"
	"math"
	"os"
	"strconv"
)

// In a numbered log every line starts with its seq, and seqs only grow. So a
// record is found by bisecting the file, and no index has to be kept true.
const seqPrefix = `{"seq":`

// ReadAfter calls each with the records of a numbered log whose seq is above
// after, in order, until it returns false.
func ReadAfter[T any](path string, after int64, each func(T) bool) error {
	r, err := OpenReader[T](path, 0)
	if err != nil || r.file == nil {
		return err
	}
	defer r.Close()
	offset, _, err := bisect(r.file, after)
	if err != nil {
		return err
	}
	r.moveTo(offset)
	for {
		record, err := r.Next()
		if record == nil || !each(*record) {
			return err
		}
	}
}

// LastSeq is the seq of a numbered log's last whole line, or zero.
func LastSeq(path string) (int64, error) {
	r, err := OpenReader[struct{}](path, 0)
	if err != nil || r.file == nil {
		return 0, err
	}
	defer r.Close()
	_, last, err := bisect(r.file, math.MaxInt64)
	return last, err
}

// bisect finds the last line whose seq is at most after, and returns where it
// ends and its seq.
func bisect(file *os.File, after int64) (end, seq int64, err error) {
	info, err := file.Stat()
	if err != nil {
		return 0, 0, err
	}
	for high := info.Size(); end < high; {
		middle := end + (high-end)/2
		if found, foundEnd, ok := lineFrom(file, middle); ok && found <= after {
			end, seq = foundEnd, found
		} else {
			high = middle
		}
	}
	return end, seq, nil
}

// lineFrom describes the first whole, numbered line that starts at or after offset.
func lineFrom(file *os.File, offset int64) (seq, end int64, ok bool) {
	end = max(offset-1, 0)
	lines := linesFrom(file, end)
	skipLine := func() bool {
		for {
			chunk, err := lines.ReadSlice('\n')
			end += int64(len(chunk))
			if !errors.Is(err, bufio.ErrBufferFull) {
				return err == nil
			}
		}
	}
	if offset > 0 && !skipLine() {
		return 0, 0, false
	}
	head, _ := lines.Peek(len(seqPrefix) + len("9223372036854775807,"))
	digits, _, _ := bytes.Cut(bytes.TrimPrefix(head, []byte(seqPrefix)), []byte{','})
	seq, err := strconv.ParseInt(string(digits), 10, 64)
	ok = err == nil && skipLine()
	return seq, end, ok
}
