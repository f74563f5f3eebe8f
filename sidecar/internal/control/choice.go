package control

import (
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Choice is the request that answers an open item with one of its options, counted from 1.
func (r *Run) Choice(id string, option int) (protocol.Request, error) {
	view, err := r.Status()
	if err != nil {
		return protocol.Request{}, err
	}
	i := slices.IndexFunc(view.NeedsYou, func(need protocol.Need) bool { return strings.EqualFold(need.ID, strings.TrimSpace(id)) })
	if i < 0 {
		return protocol.Request{}, fmt.Errorf("no open notice or question is called %s; `autodev status` lists them", words.Line(id))
	}
	need := view.NeedsYou[i]
	if option < 1 || option > len(need.Options) {
		return protocol.Request{}, fmt.Errorf("%s has %s, so there is no option %d; `autodev status` shows how to answer it", need.ID, words.Count(len(need.Options), "option"), option)
	}
	return protocol.Request{Kind: protocol.RequestAnswer, Item: need.ID, Digest: need.Digest, Text: need.Options[option-1]}, nil
}
