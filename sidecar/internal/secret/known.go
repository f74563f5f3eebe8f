package secret

import (
	"encoding/json"
	"maps"
	"strings"
	"sync"
)

const (
	// Withheld stands in for a secret.
	Withheld = "[withheld]"
	// knownRule is the Rule of a span that is a known value.
	knownRule = "known-secret"
	// maxValues bounds what masking costs.
	maxValues = 2000
)

// Known holds the values that are known to be secret, and never stores or forgets
// one. It is safe for concurrent use. With none, or if it is nil, it goes by the rules alone.
type Known struct {
	mu sync.Mutex
	// values is replaced and never changed, so a search needs no lock.
	values map[string]bool
	// sources holds the version of each variable and file that has been learnt.
	sources sync.Map
}

// LearnEnv takes in the secrets among variables, each given as NAME=value.
func (k *Known) LearnEnv(env []string) {
	for _, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= minValueBytes && k.IsNew(variable, nil) {
			k.learn(valuesOf(name, value))
		}
	}
}

// LearnFile takes in the secrets of a file that git does not hold. The path is slash-separated.
func (k *Known) LearnFile(path string, content []byte) {
	if !isBinary(content) {
		k.learn(valuesIn(path, narrow(content)))
	}
}

// IsNew reports whether this is the first that is heard of a version of a source, such as a file.
func (k *Known) IsNew(source string, version any) bool {
	last, known := k.sources.Swap(source, version)
	return !known || last != version
}

// learn also takes in each value as JSON spells it, and each line of a key.
func (k *Known) learn(found []string) {
	if len(found) == 0 {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	values := map[string]bool{}
	maps.Copy(values, k.values)
	for _, value := range found {
		if len(value) < minValueBytes || len(values) >= maxValues || strings.Contains(Withheld, value) {
			continue
		}
		quoted, _ := json.Marshal(value) // any string encodes
		values[value], values[string(quoted[1:len(quoted)-1])] = true, true
		for line := range strings.FieldsSeq(strings.ReplaceAll(value, `\n`, "\n")) {
			if base64Line().MatchString(line) {
				values[line] = true
			}
		}
	}
	k.values = values
}

// valueSpans finds the known values in a text.
func (k *Known) valueSpans(text string) (spans []Span) {
	if k == nil {
		return nil
	}
	k.mu.Lock()
	values := k.values
	k.mu.Unlock()
	for value := range values {
		for end := 0; ; {
			at := strings.Index(text[end:], value)
			if at < 0 {
				break
			}
			end += at + len(value)
			spans = append(spans, Span{end - len(value), end, knownRule})
		}
	}
	return spans
}

// find returns the secrets in a text, in order and without overlaps.
func (k *Known) find(path, text string) []Span {
	if len(text) < minValueBytes {
		return nil
	}
	return merged(append(sure(text, find(path, text)), k.valueSpans(text)...))
}

// Holds reports whether a text has a secret in it.
func (k *Known) Holds(text string) bool { return len(k.find("", text)) > 0 }

// Finding is a secret in a file, and the rule that it meets.
type Finding struct{ Value, Rule string }

// InContent finds the secrets of a file, whose path is slash-separated. A binary file is searched only for known values.
func (k *Known) InContent(path string, content []byte) (found []Finding) {
	text, search := narrow(content), k.find
	if isBinary(content) {
		search = func(_, text string) []Span { return k.valueSpans(text) }
	}
	for _, span := range search(path, text) {
		found = append(found, Finding{text[span.Start:span.End], span.Rule})
	}
	return found
}
