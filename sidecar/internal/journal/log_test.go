package journal

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type record struct {
	Seq  int64  `json:"seq"`
	Text string `json:"text"`
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func line(seq int64, text string) string { return fmt.Sprintf(`{"seq":%d,"text":%q}`+"\n", seq, text) }

func logWith(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "log.jsonl")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// scan reads a log from its start, and returns its seqs and where they end.
func scan(t *testing.T, path string) (seqs []int64, end int64, err error) {
	r, err := OpenReader[record](path, 0)
	must(t, err)
	defer r.Close()
	for {
		next, err := r.Next()
		if next == nil {
			return seqs, r.Offset(), err
		}
		seqs = append(seqs, next.Seq)
	}
}

func seqsAfter(path string, after int64) (seqs []int64, err error) {
	err = ReadAfter(path, after, func(r record) bool {
		seqs = append(seqs, r.Seq)
		return true
	})
	return seqs, err
}

func TestLastLineTornAtAnyByteIsSetAside(t *testing.T) {
	first, last := line(1, "one"), line(2, "twö")
	for n := 1; n < len(last); n++ {
		// A power cut loses the line's end, or keeps it and loses the start.
		for _, torn := range []string{last[:n], strings.Repeat("\x00", n) + last[n:]} {
			path := logWith(t, first+torn)
			seqs, end, err := scan(t, path)
			must(t, err)
			if newest, err := LastSeq(path); err != nil || newest != 1 || !slices.Equal(seqs, []int64{1}) {
				t.Fatalf("%q: read %v, last %d, %v", torn, seqs, newest, err)
			}
			log, err := OpenLog(path, end)
			must(t, err)
			must(t, errors.Join(log.Append(record{2, "a<b"}), log.Close()))
			if got := contentOf(t, path); got != first+line(2, "a<b") {
				t.Fatalf("%q: the log holds %q", torn, got)
			}
			if aside, _ := filepath.Glob(path + ".torn-*"); len(aside) != 1 || contentOf(t, aside[0]) != torn {
				t.Fatalf("%q was not kept: %v", torn, aside)
			}
		}
	}
}

func TestDamageIsReportedWithFileAndLine(t *testing.T) {
	start := line(1, strings.Repeat("x", 200_000)) + "\n" + line(2, "")
	for _, end := range []string{"{\"seq\":3,\"te\n" + line(4, ""), "\x00\x00\n" + line(4, ""), "[3]\n", "oops\n{\"seq"} {
		path := logWith(t, start+end)
		_, _, scanErr := scan(t, path)
		_, seekErr := seqsAfter(path, 2)
		for _, err := range []error{scanErr, seekErr} {
			if _, ok := errors.AsType[*DamageError](err); !ok || !strings.HasPrefix(err.Error(), path+":4: ") {
				t.Errorf("%q: got %v", end, err)
			}
		}
	}
}

func TestLogSavedByAnEditorReadsTheSame(t *testing.T) {
	path := logWith(t, "\uFEFF{\"seq\":1}\r\n\r\n{ \"text\": \"\", \"seq\": 2 }\r\n{\"seq\":3}\r\n\r\n")
	for after := range int64(4) {
		if got, err := seqsAfter(path, after); err != nil || !slices.Equal(got, []int64{1, 2, 3}[after:]) {
			t.Errorf("after %d: %v, %v", after, got, err)
		}
	}
}

func TestBisectingAgreesWithAScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		var content strings.Builder
		var seq int64
		for range random.IntN(16) {
			seq += 1 + random.Int64N(2)
			repeats := []int{0, 0, 1, 30, 290, 6000}[random.IntN(6)] + random.IntN(4)
			content.WriteString(line(seq, strings.Repeat("\n{\"seq\":1,", repeats)))
		}
		content.WriteString(line(seq+1, "torn")[:random.IntN(20)])
		path := logWith(t, content.String())
		want, _, err := scan(t, path)
		must(t, err)
		if last, err := LastSeq(path); err != nil || last != seq {
			t.Fatalf("last seq %d, want %d: %v", last, seq, err)
		}
		for after := int64(-1); after <= seq+1; after++ {
			want = slices.DeleteFunc(want, func(s int64) bool { return s <= after })
			if got, err := seqsAfter(path, after); err != nil || !slices.Equal(got, want) {
				t.Fatalf("after %d: got %v, want %v: %v", after, got, want, err)
			}
		}
	}
}

func TestDamageElsewhereDoesNotMisleadBisecting(t *testing.T) {
	for damaged := range 18 {
		var lines []string
		for seq := range int64(20) {
			lines = append(lines, line(seq+1, "text"))
		}
		lines[damaged] = "damaged\n"
		if got, err := seqsAfter(logWith(t, strings.Join(lines, "")), 19); err != nil || !slices.Equal(got, []int64{20}) {
			t.Errorf("line %d damaged: %v, %v", damaged+1, got, err)
		}
	}
}

func TestReaderFollowsALogFromBeforeItExists(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log.jsonl")
	r, err := OpenReader[record](path, 0)
	must(t, err)
	defer r.Close()
	content := []byte(line(1, "one") + line(2, "two"))
	read := 0
	for n := range len(content) + 1 {
		must(t, os.WriteFile(path, content[:n], 0o600))
		next, err := r.Next()
		must(t, err)
		if next != nil {
			read++
		}
		if whole := bytes.Count(content[:n], []byte("\n")); read != whole {
			t.Fatalf("%d records from %q", read, content[:n])
		}
	}
}

func TestFailedWriteLeavesNoTemporaryFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	path := filepath.Join(dir, "file")
	must(t, errors.Join(MkdirAll(dir), WriteFile(path, []byte("old"), 0o600), WriteFile(path, []byte("new"), 0o600)))
	if WriteFile(dir, nil, 0o600) == nil {
		t.Error("a file replaced a folder")
	}
	if left, _ := os.ReadDir(filepath.Dir(dir)); len(left) != 1 || contentOf(t, path) != "new" {
		t.Errorf("left %v and %q", left, contentOf(t, path))
	}
}
