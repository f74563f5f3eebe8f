package control

import (
	"fmt"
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
	need := protocol.Need{ID: string(protocol.NeedConfirm), Kind: protocol.NeedConfirm, From: protocol.System}
	files, err := r.Project.Files()
	if err != nil {
		need.Text = err.Error()
		return []protocol.Need{need}
	}
	var paths []string
	for _, change := range files.ChangedSince(confirmed) {
		paths = append(paths, change.Path)
	}
	if len(paths) == 0 {
		return nil
	}
	need.Text = "Changed, and not in use until you confirm: " + strings.Join(paths, ", ")
	return []protocol.Need{need}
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
