package proc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// Lines calls each with every line of r, less its LF or CRLF, until r ends. A
// line longer than limit bytes arrives once, cut to limit. The slice is valid
// only during the call.
func Lines(r io.Reader, limit int, each func(line []byte, cut bool)) error {
	reader := bufio.NewReaderSize(r, 64<<10)
	var line []byte
	for {
		piece, err := reader.ReadSlice('\n')
		// Keep room for a CRLF, which does not count toward the limit.
		line = append(line, piece[:min(len(piece), limit+len("\r\n")-len(line))]...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) > 0 {
			text := bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
			each(text[:min(len(text), limit)], len(text) > limit)
			line = line[:0]
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
