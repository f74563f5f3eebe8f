package secret

import (
	"slices"
	"strings"
	"sync"

	"autodev/sidecar/internal/text"
)

// Mask replaces each secret in a text with Withheld. Cut a text only after it is masked.
func (k *Known) Mask(text string) string { return withhold(text, k.find("", text)) }

// MaskAll masks texts in place.
func (k *Known) MaskAll(texts ...*string) {
	for _, text := range texts {
		*text = k.Mask(*text)
	}
}

// MaskEach returns a masked copy of a list.
func (k *Known) MaskEach(texts []string) []string {
	texts = slices.Clone(texts)
	for i := range texts {
		k.MaskAll(&texts[i])
	}
	return texts
}

// Edit replaces a field that is set with a changed copy, so that masking a record leaves its original alone.
func Edit[T any](field **T, change func(*T)) {
	if *field != nil {
		*field = new(**field)
		change(*field)
	}
}

func withhold(text string, spans []Span) string {
	if len(spans) == 0 {
		return text
	}
	var masked strings.Builder
	end := 0
	for _, span := range spans {
		masked.WriteString(text[end:span.Start] + Withheld)
		end = span.End
	}
	return masked.String() + text[end:]
}

// lookBackBytes is how much of a piece is kept to be searched with the next.
const lookBackBytes = 256

// keyLines matches the lines of a private key that follow its first, as far as they go.
var keyLines = text.Pattern(`^(?:\s*(?:[A-Za-z0-9+/=]+|(?:Proc-Type|DEK-Info): \S+)[ \t\r]*(?:\n|$))*(?:\s*-----END [A-Z ]*-----)?`)

// Stream masks a text that comes in pieces, such as a line at a time. It holds nothing back.
// It is safe for concurrent use.
type Stream struct {
	mu   sync.Mutex
	last string
	// inKey means that a private key has begun, and has not ended.
	inKey bool
}

// Mask is Known.Mask for the next piece. It also masks the rest of a key, or of a known value, that began earlier.
func (s *Stream) Mask(known *Known, piece string) string {
	if piece == "" {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	spans := known.find("", piece)
	for _, span := range known.valueSpans(s.last + piece[:min(len(piece), lookBackBytes)]) {
		if span.Start < len(s.last) && len(s.last) < span.End {
			spans = append(spans, Span{0, span.End - len(s.last), knownRule})
		}
	}
	if s.inKey {
		end := len(keyLines().FindString(piece))
		if s.inKey = end == len(piece); end > 0 {
			spans = append(spans, Span{0, end, knownRule})
		}
	}
	if at := max(strings.LastIndex(piece, "-----BEGIN "), strings.LastIndex(piece, "-----END ")); at >= 0 {
		line, _, _ := strings.Cut(piece[at:], "\n")
		s.inKey = strings.HasPrefix(line, "-----BEGIN ") && strings.Contains(line, "PRIVATE KEY")
	}
	s.last += piece[max(len(piece)-lookBackBytes, 0):]
	s.last = s.last[max(len(s.last)-lookBackBytes, 0):]
	return withhold(piece, merged(spans))
}
