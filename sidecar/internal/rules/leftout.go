package rules

import (
	"slices"
	"strings"

	"autodev/shared/protocol"
)

// MaxLeftOut is how many left-out files a run names to the user.
const MaxLeftOut = 200

// Unnamed picks the left-out files that the user has yet to be told of. last is
// set if they reach MaxLeftOut, so that the run will name no more.
func (s *State) Unnamed(files []protocol.LeftOut) (unnamed []protocol.LeftOut, last bool) {
	room := MaxLeftOut - len(s.LeftOut)
	for _, file := range files {
		if len(unnamed) >= room {
			break
		}
		// A name that is not UTF-8 must read back from the journal as it was stored.
		if file.Path = strings.ToValidUTF8(file.Path, "\ufffd"); !slices.Contains(s.LeftOut, file.Path) {
			unnamed = append(unnamed, file)
		}
	}
	return unnamed, len(unnamed) == room
}
