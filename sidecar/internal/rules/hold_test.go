package rules_test

import (
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

func TestHoldAndReleaseApplyWhileStillInTheInbox(t *testing.T) {
	request := func(kind protocol.RequestKind) protocol.Request {
		return protocol.Request{ID: string(kind), Kind: kind, Item: "n1", Text: "Done."}
	}
	hold, release, answer := request(protocol.RequestHold), request(protocol.RequestRelease), request(protocol.RequestAnswer)
	for name, test := range map[string]struct {
		holds   bool
		pending []protocol.Request
		want    bool
	}{
		"hold":              {false, []protocol.Request{hold}, true},
		"release":           {true, []protocol.Request{release}, false},
		"answer":            {true, []protocol.Request{answer}, false},
		"hold, then answer": {true, []protocol.Request{hold, answer}, true},
		"unread message":    {true, []protocol.Request{request(protocol.RequestMessage)}, true},
	} {
		state := rules.New()
		state.Notices = []rules.Notice{{Seq: 1, From: "builder", Holds: test.holds}}
		if _, held := state.BrowserHold(test.pending); held != test.want || state.Notices[0].Holds != test.holds {
			t.Errorf("%s: held is %v, and the state has %+v", name, held, state.Notices)
		}
	}
}
