package proc

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestLinesAreCutAtTheLimitWhateverTheirEnding(t *testing.T) {
	input := "abcd\r\n\nabcde\nabcd\rx\n" + strings.Repeat("x", 1<<20) + "\nend"
	var got []string
	err := Lines(strings.NewReader(input), 4, func(line []byte, cut bool) { got = append(got, fmt.Sprintf("%s %v", line, cut)) })
	want := []string{"abcd false", " false", "abcd true", "abcd true", "xxxx true", "end false"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCopyStopsAtAMarkSplitAcrossReads(t *testing.T) {
	var got strings.Builder
	copyUntil(&got, iotest.OneByteReader(strings.NewReader("a\xffEN\xff\xffENDb")), []byte("\xffEND"))
	if got.String() != "a\xffEN\xff" {
		t.Errorf("copied %q", got.String())
	}
}

func TestTailBeginsAtALine(t *testing.T) {
	for written, want := range map[string]string{
		"one\ntwo three":        "one\ntwo three",
		"the first\ntwo three":  "two three",
		"one very long line\n2": "y long line\n2",
	} {
		tail := NewTail(13)
		_, _ = tail.Write([]byte(written))
		if got := tail.String(); got != want {
			t.Errorf("of %q, kept %q", written, got)
		}
	}
}

func TestTailIsBoundedAndValid(t *testing.T) {
	tail := NewTail(5)
	for range 100 {
		_, _ = tail.Write([]byte("éé"))
	}
	if got := tail.String(); got != "éé" {
		t.Errorf("kept %q", got)
	}
}
