package board

import (
	"slices"
	"strings"
	"testing"
)

func TestALogHoldsRecordsThatAreLargerThanAKey(t *testing.T) {
	log := Log[string]{Files{Dir: t.TempDir()}, "acts"}
	// Each < is stored as six bytes, as in a goal of HTML.
	records := []string{"small", strings.Repeat("<", MaxValueBytes/2), "parts of a sentence"}
	for i, record := range records {
		if stored, err := log.Append(t.Context(), int64(i+1), record); !stored || err != nil {
			t.Fatalf("record %d: stored %v, %v", i+1, stored, err)
		}
	}
	for after := range records {
		var read []string
		err := log.After(t.Context(), int64(after), func(_ int64, record string) error {
			read = append(read, record)
			return nil
		})
		if err != nil || !slices.Equal(read, records[after:]) {
			t.Errorf("after %d: read %.40q, %v", after, read, err)
		}
	}
}
