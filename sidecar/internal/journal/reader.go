package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"

	"autodev/sidecar/internal/text"
)

// DamageError is a line, other than a torn last one, that is not a record.
type DamageError struct {
	Path string
	Line int
	Err  error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s:%d: damaged record (%v); the file was left untouched: mend that line, or run `autodev new-run` to archive the run",
		e.Path, e.Line, e.Err)
}

func (e *DamageError) Unwrap() error { return e.Err }

// Reader reads a log in order. It is safe beside the log's writer.
type Reader[T any] struct {
	path   string
	file   *os.File // nil while the log does not exist
	lines  *bufio.Reader
	start  int64 // of the last record read
	offset int64
}

// OpenReader starts reading at offset. A missing log reads as empty until it is made.
func OpenReader[T any](path string, offset int64) (*Reader[T], error) {
	r := &Reader[T]{path: path, lines: bufio.NewReader(nil), offset: offset}
	return r, r.open()
}

func (r *Reader[T]) open() error {
	file, err := os.Open(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	r.file = file
	r.moveTo(r.offset)
	return nil
}

func (r *Reader[T]) moveTo(offset int64) {
	r.offset = offset
	r.lines.Reset(from(r.file, offset))
}

func from(file *os.File, offset int64) io.Reader {
	return io.NewSectionReader(file, offset, math.MaxInt64-offset)
}

// Next returns the next record, or nil at the end. A torn last line is the end.
// After a DamageError it goes on with the following line.
func (r *Reader[T]) Next() (*T, error) {
	if r.file == nil {
		if err := r.open(); r.file == nil {
			return nil, err
		}
	}
	for {
		line, err := r.lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			r.moveTo(r.offset)
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		start := r.offset
		r.offset += int64(len(line))
		if line = bare(line); len(line) > 0 {
			return r.decode(line, start)
		}
	}
}

func (r *Reader[T]) decode(line []byte, start int64) (*T, error) {
	r.start = start
	record := new(T)
	err := json.Unmarshal(line, record)
	if err == nil {
		return record, nil
	}
	// A power cut can keep the end of the last line and lose its middle.
	if _, after := r.lines.Peek(1); errors.Is(after, io.EOF) && !json.Valid(line) {
		r.moveTo(start)
		return nil, nil
	}
	return nil, r.Damage(err)
}

// bare drops what an editor may put around a record when a log is mended by hand.
func bare(line []byte) []byte { return bytes.Trim(line, text.ByteOrderMark+" \t\r\n") }

// Offset is where the records read so far end.
func (r *Reader[T]) Offset() int64 { return r.offset }

// Damage blames the last line read.
func (r *Reader[T]) Damage(cause error) error {
	damage := &DamageError{Path: r.path, Line: 1, Err: cause}
	before, chunk := io.NewSectionReader(r.file, 0, r.start), make([]byte, 64<<10)
	for {
		n, err := before.Read(chunk)
		damage.Line += bytes.Count(chunk[:n], []byte{'\n'})
		if err != nil {
			return damage
		}
	}
}

// Close closes the file.
func (r *Reader[T]) Close() error {
	if r.file == nil {
		return nil
	}
	return r.file.Close()
}
