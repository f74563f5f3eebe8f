package control

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

func needs(state *rules.State) []protocol.Need {
	list := []protocol.Need{}
	if gate := state.Gate; gate != nil {
		list = append(list, protocol.Need{
			ID: gate.ID(), Kind: protocol.NeedGate, From: gate.Asker(), Text: gate.Text, Seq: gate.Seq, Action: gate.Action,
			Edited: gate.Edited, Pushes: gate.Pushes, Confined: gate.Confined(), Unproved: gate.Unproved,
		})
	}
	if question := state.Question; question != nil {
		list = append(list, protocol.Need{
			ID: protocol.QuestionID(question.Seq), Kind: protocol.NeedQuestion, From: question.From, Text: question.Text, Seq: question.Seq,
			Options: question.Options,
		})
	}
	for _, notice := range state.Notices {
		list = append(list, protocol.Need{
			ID: notice.ID(), Kind: protocol.NeedNotice, From: notice.From, Text: notice.Text, Seq: notice.Seq,
			Options: notice.Options, Holds: notice.Holds, Pinned: notice.Pinned, Answered: notice.Answered,
		})
	}
	return list
}

// unconfirmed is the need that edits to a confirmed team raise.
func (r *Run) unconfirmed(confirmed project.Files) []protocol.Need {
	if confirmed == nil || r.AddedID() != "" { // An added run keeps the team that it was added with.
		return nil
	}
	files, err := r.Project.Files()
	if err != nil {
		return []protocol.Need{toConfirm(err.Error())}
	}
	var paths []string
	for _, change := range files.ChangedSince(confirmed) {
		paths = append(paths, change.Path)
	}
	if len(paths) == 0 {
		return nil
	}
	return []protocol.Need{toConfirm("Changed, and not in use until you confirm: " + strings.Join(paths, ", "))}
}

func toConfirm(text string) protocol.Need {
	return protocol.Need{ID: string(protocol.NeedConfirm), Kind: protocol.NeedConfirm, From: protocol.System, Text: text}
}

// escalated shows a swarm's escalations as the gates and questions that they are.
func escalated(escalations []protocol.OpenEscalation) []protocol.Need {
	needs := []protocol.Need{}
	for _, e := range escalations {
		need := protocol.Need{ID: e.ID, Kind: protocol.NeedQuestion, From: e.From, Text: e.Text, Options: e.Options, Class: e.Class, Lane: e.Task}
		if e.Action != "" {
			need.Kind, need.Action, need.Edited, need.Pushes, need.Confined = protocol.NeedGate, e.Action, e.Edited, e.Pushes, e.Confined
			need.Unproved = len(e.Unproved) > 0
			need.LaneSeq, _ = strconv.ParseInt(strings.TrimPrefix(e.Gate, "g"), 10, 64) // zero for one that is on no thread
		}
		needs = append(needs, need)
	}
	return needs
}

// needDigest names one item of one run. Ids alone repeat between runs.
func needDigest(run string, need protocol.Need) string {
	return words.Digest(fmt.Sprintf("%q %q %q", run, need.ID, need.Action))
}

// openNeed finds one by its id, or returns ifNone.
func (r *Run) openNeed(id string, ifNone error) (protocol.Need, error) {
	view, err := r.Status()
	i := slices.IndexFunc(view.NeedsYou, func(need protocol.Need) bool { return strings.EqualFold(need.ID, strings.TrimSpace(id)) })
	if err != nil || i < 0 {
		return protocol.Need{}, cmp.Or(err, ifNone)
	}
	return view.NeedsYou[i], nil
}

// Choice is the request that answers an open item with one of its options, counted from 1.
func (r *Run) Choice(id string, option int) (none protocol.Request, err error) {
	need, err := r.openNeed(id, fmt.Errorf("no open notice or question is called %s; `autodev status` lists them", words.Line(id)))
	if err != nil {
		return none, err
	}
	if option < 1 || option > len(need.Options) {
		return none, fmt.Errorf("%s has %s, so there is no option %d; `autodev status` shows how to answer it", need.ID, words.Count(len(need.Options), "option"), option)
	}
	return protocol.Request{Kind: protocol.RequestAnswer, Item: need.ID, Digest: need.Digest, Text: need.Options[option-1]}, nil
}

// Notices lists the open notices and escalations. Each has its whole text, of which Status holds only the start.
func (r *Run) Notices() ([]protocol.Need, error) {
	view, err := r.Status()
	if err != nil {
		return nil, err
	}
	notices := []protocol.Need{}
	for _, need := range view.NeedsYou {
		if need.Kind == protocol.NeedNotice && need.Seq > 0 {
			posts, err := ledger.PostsAt(r.Run, need.Seq)
			if err != nil {
				return nil, err
			}
			need.Text = posts[0].Notice.Text
		} else if need.Kind != protocol.NeedNotice && need.Class == "" {
			continue
		}
		notices = append(notices, need)
	}
	return notices, nil
}
