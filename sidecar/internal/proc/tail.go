package proc

import (
	"strings"
	"sync"
)

// Tail is a writer that keeps only the end of what it is given. It is safe for concurrent use.
type Tail struct {
	limit int
	mu    sync.Mutex
	kept  []byte
	cut   bool
}

// NewTail returns a Tail that keeps limit bytes.
func NewTail(limit int) *Tail { return &Tail{limit: limit} }

// Write never fails.
func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cut = t.cut || len(t.kept)+len(p) > t.limit
	t.kept = t.end(append(t.kept, t.end(p)...))
	return len(p), nil
}

// String returns what is kept, as valid UTF-8 with no space around it.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := string(t.kept)
	// The stump of a line goes, unless it is most of what there is.
	if stump, rest, _ := strings.Cut(text, "\n"); t.cut && len(stump) < len(rest) {
		text = rest
	}
	return strings.TrimSpace(strings.ToValidUTF8(text, ""))
}

func (t *Tail) end(p []byte) []byte { return p[max(0, len(p)-t.limit):] }
