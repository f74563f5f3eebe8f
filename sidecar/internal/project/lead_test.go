package project

import (
	"strings"
	"testing"
)

func TestSecondLeadIsRefusedWithBothFiles(t *testing.T) {
	const lead = "---\nprovider: claude\nlead: true\n---\n"
	_, err := Parse(Files{"participants/a.md": lead, "participants/b.md": lead})
	if err == nil || !strings.Contains(err.Error(), "participants/b.md: participants/a.md has `lead: true` too") {
		t.Errorf("got %v", err)
	}
}
