package proc

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
)

// output copies what a child writes to a pipe. The pipe's own end cannot say
// when that is over, since a descendant may hold it for days. So once the child
// has exited we write a mark of our own, and all that it wrote comes before that.
type output struct {
	pipe   *os.File
	mark   []byte
	copied chan struct{}
}

func newOutput(to io.Writer) (*output, error) {
	from, pipe, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	// No UTF-8 text holds 0xff, so none is held back as a possible start of the mark.
	o := &output{pipe: pipe, mark: []byte("\xff" + rand.Text()), copied: make(chan struct{})}
	go func() {
		copyUntil(to, from, o.mark)
		close(o.copied)
		// A server that was left running would die of a closed pipe, or block on a full one.
		_, _ = io.Copy(io.Discard, from)
		_ = from.Close()
	}()
	return o, nil
}

// finish returns when all that has been written so far is copied. A nil output has nothing to copy.
func (o *output) finish() {
	if o == nil {
		return
	}
	_, _ = o.pipe.Write(o.mark)
	_ = o.pipe.Close()
	<-o.copied
}

// copyUntil copies up to mark, whose first byte is not repeated in it, or until either side fails.
func copyUntil(to io.Writer, from io.Reader, mark []byte) {
	buffer := make([]byte, 32<<10)
	for held := 0; ; {
		n, err := from.Read(buffer[held:])
		ready, _, found := bytes.Cut(buffer[:held+n], mark)
		last := found || err != nil
		var rest []byte
		if i := bytes.LastIndexByte(ready, mark[0]); !last && i >= 0 && bytes.HasPrefix(mark, ready[i:]) {
			ready, rest = ready[:i], ready[i:]
		}
		if len(ready) > 0 {
			if _, err := to.Write(ready); err != nil {
				return
			}
		}
		if last {
			return
		}
		held = copy(buffer, rest)
	}
}
