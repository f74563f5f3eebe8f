package view

import (
	"bytes"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// MixedNote is said of a file whose diff cannot be kept free of the user's edits.
const MixedNote = "Has edits of yours, which the team went on to change"

var modeNames = map[string]string{"100644": "a plain file", "100755": "executable", "120000": "a symbolic link", "160000": "a submodule"}

// FileNote says what a file's added and deleted lines do not show.
func FileNote(file protocol.FileDiff, before, after []byte) string {
	was, is := file.Before.Mode, file.After.Mode
	var mode, content string
	if was != "" && is != "" && was != is {
		mode = fmt.Sprintf("Was %s, is now %s", modeNames[was], modeNames[is])
	} else if was == "" && is != "100644" {
		mode = "Is " + modeNames[is]
	}
	switch from, to := lineEnds(before), lineEnds(after); {
	case file.Before.Hash == file.After.Hash:
	case file.Omitted == protocol.OmittedLarge:
		content = "Too large to show"
	case file.Omitted == protocol.OmittedBinary:
		content = fmt.Sprintf("Binary, from %d to %s", len(before), words.Count(len(after), "byte"))
	case from != "" && to != "" && from != to:
		content = fmt.Sprintf("Line ends were %s, are now %s", from, to)
	case len(before)+len(after) == 0:
		content = "Empty"
	}
	return Dotted(mode, content)
}

// lineEnds is empty for a text that has none.
func lineEnds(text []byte) string {
	switch all, crlf := bytes.Count(text, []byte("\n")), bytes.Count(text, []byte("\r\n")); {
	case all == 0:
		return ""
	case crlf == 0:
		return "LF"
	case crlf == all:
		return "CRLF"
	}
	return "mixed"
}
