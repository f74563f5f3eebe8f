package engine

import (
	"strings"
	"sync"

	"autodev/sidecar/internal/words"
)

const (
	// problemChars bounds what the journal keeps of why a turn came to nothing.
	problemChars = 3000
	lastLines    = 12
)

// lastOutput is the end of what an agent sent to the feed. It is taken after masking, as a credential may span more lines than are kept.
type lastOutput struct {
	mu    sync.Mutex
	lines []string
}

func (o *lastOutput) add(line string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lines = append(o.lines[max(len(o.lines)+1-lastLines, 0):], words.Cut(line, problemChars/(lastLines+1)))
}

// after follows an exit with the output, and is empty if there was no exit to tell of.
func (o *lastOutput) after(exit string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if exit == "" {
		return ""
	}
	return strings.Join(append([]string{exit}, o.lines...), "\n")
}
