package view

import (
	"testing"
	"time"

	"autodev/shared/protocol"
)

func TestFiguresRoundToWhatPeopleRead(t *testing.T) {
	for _, c := range [][2]string{
		{Usage(protocol.Usage{InputTokens: 12_000, OutputTokens: 340, CostUSD: 0.416}), "12.3k tokens, est. $0.42"},
		{Usage(protocol.Usage{CachedTokens: 999_999, CostUSD: 0.001}), "1.0M tokens, est. <$0.01"},
		{Duration(185 * time.Second), "3m05s"},
		{Duration(130 * time.Minute), "2h10m"},
		{Duration(-time.Second), "0s"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
