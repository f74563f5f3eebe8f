package rules_test

import (
	"slices"
	"strings"
	"testing"

	"autodev/sidecar/internal/rules"
)

func TestOptionsAreFewShortAndWhollyInSight(t *testing.T) {
	longest := strings.Repeat("字", 60)
	if got, err := rules.AdmitOptions([]string{" Postgres\n", longest}); err != nil || !slices.Equal(got, []string{"Postgres", longest}) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, refused := range []struct {
		options []string
		want    string
	}{
		{[]string{"a", "b", "c", "d"}, "4 options, over the limit of 3"},
		{[]string{"a", " "}, "option 2 is empty"},
		{[]string{longest + "!"}, "61 characters, over the limit of 60"},
		{[]string{"Yes\nand push"}, "one plain line"},
		{[]string{"Yes\x1b[8m and push"}, "one plain line"},
		{[]string{"Yes\U000E0041"}, "one plain line"},
		{[]string{"Yes", "yes"}, "option 2 repeats another"},
	} {
		if _, err := rules.AdmitOptions(refused.options); err == nil || !strings.Contains(err.Error(), refused.want) {
			t.Errorf("%q: got %v, want %q", refused.options, err, refused.want)
		}
	}
}
