package journal

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// Whatever a crash or an editor leaves after whole records, they are all still
// read, and the log either takes another or is refused with a line that it has.
func FuzzRecordsSurviveWhateverFollowsThem(f *testing.F) {
	for _, seed := range []string{"", `{"seq":3,"te`, "\x00\x00\"}\n", "\r\n\uFEFF" + line(3, "c"), "?\n?\n", "null\n", `{"seq":"x"}` + "\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, tail string) {
		content := line(1, "a") + line(2, "b") + tail
		path := logWith(t, content)
		_, err := LastSeq(path)
		must(t, err)
		seqs, end, err := scan(t, path)
		if len(seqs) < 2 || seqs[0] != 1 || seqs[1] != 2 {
			t.Fatalf("read %v", seqs)
		}
		if damage, ok := errors.AsType[*DamageError](err); ok {
			if damage.Line < 3 || damage.Line > strings.Count(content, "\n") {
				t.Fatalf("blamed line %d", damage.Line)
			}
			return
		}
		must(t, err)
		log, err := OpenLog(path, end)
		must(t, err)
		must(t, errors.Join(log.Append(map[string]int{"seq": 99}), log.Close()))
		if after, _, err := scan(t, path); err != nil || !slices.Equal(after, append(seqs, 99)) {
			t.Errorf("read %v, then %v after an append: %v", seqs, after, err)
		}
	})
}
