package config

import (
	"strings"
	"testing"
)

func TestANameIsUpToFortyLettersOfAnyWidth(t *testing.T) {
	for name, want := range map[string]bool{strings.Repeat("é", 40): true, strings.Repeat("a", 41): false, "": false, "-a": false, "a\n": false} {
		if isSafeName(name) != want {
			t.Errorf("isSafeName(%q) is not %t", name, want)
		}
	}
}

func TestAMachineNameIsUpToFortyLetters(t *testing.T) {
	if _, err := ParseSettings("settings.json", `{"machine": "`+strings.Repeat("m", 40)+`"}`); err != nil {
		t.Error(err)
	}
	if _, err := ParseSettings("settings.json", `{"machine": "`+strings.Repeat("m", 41)+`"}`); err == nil || !strings.Contains(err.Error(), "up to 40 letters") {
		t.Errorf("got %v", err)
	}
}
