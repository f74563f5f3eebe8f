package secret

import (
	"bytes"
	"cmp"
	_ "embed"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

//go:embed rules.toml
var ownRules string

// genericRule takes any random-looking value of a name such as "token" for a credential.
const genericRule = "generic-api-key"

// nameStart opens many of gitleaks' patterns, to take in the start of a
// variable's name. It makes a search many times slower and changes no finding.
const (
	nameStart      = `[\w.-]{0,50}?`
	nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
)

// ruleSet is read from gitleaks' format. Its detector is not used, as it
// compiles every pattern up front and links in a dozen archive formats.
type ruleSet struct {
	Allowlist allowlist
	Rules     []*rule

	// keywords are grouped by their first two bytes, and group says which group two bytes begin; 0 is none.
	// A trie is a little quicker, but holds 3 MB all night.
	keywords [][]keyword
	group    [256][256]uint16
}

// keyword is a word, in lower case, without which a rule finds nothing.
type keyword struct {
	word []byte
	rule *rule
}

type rule struct {
	ID          string
	Regex, Path *pattern
	SecretGroup int
	Entropy     float64
	Keywords    []string
	Allowlists  []allowlist

	spansLines bool
}

type allowlist struct {
	Condition, RegexTarget string
	Paths, Regexes         []*pattern
	Stopwords              []string
}

// pattern is compiled when it is first used.
type pattern struct {
	source   string
	compiled func() *regexp.Regexp
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *pattern) UnmarshalText(text []byte) error {
	p.source = strings.ReplaceAll(string(text), nameStart, "")
	p.compiled = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(p.source) })
	return nil
}

func anyMatches(patterns []*pattern, text string) bool {
	return slices.ContainsFunc(patterns, func(p *pattern) bool { return p.compiled().MatchString(text) })
}

var loadRules = sync.OnceValue(func() *ruleSet {
	var all ruleSet
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig+"\n"+ownRules), &all); err != nil {
		panic(err) // both are part of the program
	}
	all.keywords = [][]keyword{nil}
	for _, r := range all.Rules {
		for _, word := range r.Keywords {
			all.addKeyword(keyword{[]byte(strings.ToLower(word)), r})
			r.spansLines = slices.ContainsFunc([]string{`(?s`, `\s\S`, `[\r\n]`}, func(mark string) bool { return strings.Contains(r.Regex.source, mark) })
		}
	}
	return &all
})

func (s *ruleSet) addKeyword(k keyword) {
	group := &s.group[k.word[0]][k.word[1]]
	if *group == 0 {
		*group, s.keywords = uint16(len(s.keywords)), append(s.keywords, nil)
	}
	s.keywords[*group] = append(s.keywords[*group], k)
}

// eachKeyword visits, in order, the places where a rule is worth trying.
func (s *ruleSet) eachKeyword(text string, visit func(r *rule, at int)) {
	lower := []byte(text) // strings.ToLower would move the offsets
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	for at := range len(lower) - 1 {
		for _, k := range s.keywords[s.group[lower[at]][lower[at+1]]] {
			if bytes.HasPrefix(lower[at:], k.word) {
				visit(k.rule, at)
			}
		}
	}
}

// search applies one rule to text[from:to].
func (s *ruleSet) search(r *rule, path, text string, from, to int) (spans []Span) {
	if r.Path != nil && !r.Path.compiled().MatchString(path) {
		return nil
	}
	part := text[from:to]
	for _, groups := range r.Regex.compiled().FindAllStringSubmatchIndex(part, -1) {
		start, end := r.secretIn(groups)
		lineStart, lineEnd := lineAround(part, start)
		found := finding{
			path: path, secret: part[start:end], line: part[lineStart:lineEnd],
			match: part[len(strings.TrimRight(part[:groups[0]], nameCharacters)):groups[1]],
		}
		// gitleaks passes over lock files and vendored code. Only guesses are dropped there.
		general := s.Allowlist
		if r.ID != genericRule {
			general.Paths = nil
		}
		if entropy(found.secret) > r.Entropy && !slices.ContainsFunc(r.Allowlists, found.allowedBy) && !found.allowedBy(general) {
			spans = append(spans, Span{from + start, from + end, r.ID})
		}
	}
	return spans
}

// secretIn bounds the rule's group, or else the first that matched, or else the whole match.
func (r *rule) secretIn(groups []int) (start, end int) {
	for i := 2 * cmp.Or(r.SecretGroup, 1); i < len(groups); i += 2 {
		if groups[i] < groups[i+1] {
			return groups[i], groups[i+1]
		}
	}
	return groups[0], groups[1]
}

type finding struct{ path, secret, match, line string }

func (f finding) allowedBy(a allowlist) bool {
	target := cmp.Or(map[string]string{"match": f.match, "line": f.line}[a.RegexTarget], f.secret)
	if a.Condition == "AND" {
		return anyMatches(a.Paths, f.path) && anyMatches(a.Regexes, target)
	}
	lower := strings.ToLower(f.secret)
	return anyMatches(a.Regexes, target) || anyMatches(a.Paths, f.path) ||
		slices.ContainsFunc(a.Stopwords, func(word string) bool { return strings.Contains(lower, word) })
}

// entropy is Shannon's, in bits for each byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for _, b := range []byte(text) {
		counts[b]++
	}
	for _, count := range counts {
		if share := float64(count) / float64(len(text)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
