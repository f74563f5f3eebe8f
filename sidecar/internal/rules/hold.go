package rules

import (
	"slices"

	"autodev/shared/protocol"
)

// BrowserHold is the notice that holds the browser tools, if one does. Requests
// still in the inbox count, so that Hold and Release work in mid-turn.
func (s *State) BrowserHold(pending []protocol.Request) (notice Notice, held bool) {
	foreseen := State{Seq: s.Seq, Request: s.Request, Notices: slices.Clone(s.Notices)}
	for _, request := range pending {
		// A message releases holds, but one that is still pending may be older than the notice.
		if request.Kind != protocol.RequestMessage {
			foreseen.Foresee(request)
		}
	}
	if i := slices.IndexFunc(foreseen.Notices, func(n Notice) bool { return n.Holds }); i >= 0 {
		return foreseen.Notices[i], true
	}
	return Notice{}, false
}
