package rules

import (
	"fmt"
	"strings"

	"autodev/shared/protocol"
)

const (
	// keptTrees bounds how far back "an earlier state of this run" reaches.
	keptTrees = 1000
	// treePrefix is enough of a tree's hash to tell keptTrees of them apart.
	treePrefix = 12
)

// Work is what credit is measured against.
type Work struct {
	// Credited is the last credited state, or where the user last left the checkout.
	Credited protocol.Snapshot `json:"credited,omitzero"`
	// Earlier holds a prefix of each tree that the run had up to Credited.
	Earlier trees `json:"earlier,omitzero"`
	// Unclaimed holds those that turns have left since. They can still earn credit.
	Unclaimed trees `json:"unclaimed,omitzero"`
	// Carry was earned before the user changed the checkout, and not yet claimed.
	Carry protocol.Credit `json:"carry,omitzero"`
	// Left is the checkout as a cleanly stopped run left it. It is zero once a
	// turn starts, and so after a crash.
	Left protocol.Snapshot `json:"left,omitzero"`
	// Kept is the last checkpoint.
	Kept protocol.Snapshot `json:"kept,omitzero"`
}

// Grade is the credit for the checkout as it is now. newCommit says whether it
// has a commit, since Credited, that changes something and is not AutoDev's.
func (w Work) Grade(now protocol.Snapshot, newCommit bool) protocol.Credit {
	switch {
	case newCommit || w.Carry == protocol.CreditCommit:
		return protocol.CreditCommit
	case !w.Earlier.has(now) || w.Carry == protocol.CreditFiles:
		return protocol.CreditFiles
	default:
		return protocol.CreditNone
	}
}

func (w *Work) moveTo(snapshot protocol.Snapshot) {
	w.Credited, w.Carry, w.Left = snapshot, "", protocol.Snapshot{}
	for prefix := range strings.FieldsSeq(string(w.Unclaimed.with(snapshot.Tree))) {
		w.Earlier = w.Earlier.with(prefix)
	}
	w.Unclaimed = ""
}

// pass notes the checkout as a turn left it.
func (w *Work) pass(snapshot protocol.Snapshot) {
	if snapshot.Tree != "" {
		w.Unclaimed = w.Unclaimed.with(snapshot.Tree)
	}
}

// trees lists prefixes of tree hashes, oldest first, each padded to one width.
// It is one string because a list of them takes long enough to decode to slow start-up.
type trees string

func (t trees) has(snapshot protocol.Snapshot) bool {
	return strings.Contains(string(t), listed(snapshot.Tree))
}

// with makes tree the newest, and so the last to be forgotten.
func (t trees) with(tree string) trees {
	entry := listed(tree)
	all := strings.Replace(string(t), entry, "", 1) + entry
	return trees(all[max(len(all)-keptTrees*len(entry), 0):])
}

func listed(tree string) string { return fmt.Sprintf("%*.*s ", treePrefix, treePrefix, tree) }

func (s *State) applyRebase(rebase protocol.Rebase) {
	s.Work.moveTo(rebase.Snapshot)
	s.Work.Carry = rebase.Carry
	if rebase.SetUp {
		s.Begin.Base.Copies, s.Work.Kept.Copies = rebase.Snapshot.Copies, rebase.Snapshot.Copies
	}
	if s.Claim != nil {
		s.Claim.filesChanged()
		s.Claim.filesAre(rebase.Snapshot.Tree)
	}
}

// OwnsUnfinished reports whether a merge or rebase that a start finds under way
// is the team's: the run died, or it stopped with one.
func (s *State) OwnsUnfinished() bool {
	return s.Started() && (s.Work.Left.Tree == "" || s.Work.Left.Unfinished != "")
}
