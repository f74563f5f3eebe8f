package rules

import (
	"slices"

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
	Earlier []string `json:"earlier,omitzero"`
	// Unclaimed holds those that turns have left since. They can still earn credit.
	Unclaimed []string `json:"unclaimed,omitzero"`
	// Carry was earned before the user changed the checkout, and not yet claimed.
	Carry protocol.Credit `json:"carry,omitzero"`
	// Left is the checkout as a cleanly stopped run left it. It is zero once a
	// turn starts, and so after a crash.
	Left protocol.Snapshot `json:"left,omitzero"`
	// Kept is the last checkpoint.
	Kept protocol.Snapshot `json:"kept,omitzero"`
	// Credits counts the credited posts.
	Credits int `json:"credits,omitzero"`
}

// Grade is the credit for the checkout as it is now. newCommit says whether it
// has a commit, since Credited, that changes something and is not AutoDev's.
func (w Work) Grade(now protocol.Snapshot, newCommit bool) protocol.Credit {
	switch {
	case newCommit || w.Carry == protocol.CreditCommit:
		return protocol.CreditCommit
	case !slices.Contains(w.Earlier, prefixOf(now)) || w.Carry == protocol.CreditFiles:
		return protocol.CreditFiles
	default:
		return protocol.CreditNone
	}
}

func (w *Work) credit(snapshot protocol.Snapshot) {
	w.Credits++
	w.moveTo(snapshot)
}

func (w *Work) moveTo(snapshot protocol.Snapshot) {
	w.Credited, w.Carry, w.Left = snapshot, "", protocol.Snapshot{}
	for _, tree := range append(w.Unclaimed, prefixOf(snapshot)) {
		w.Earlier = remember(w.Earlier, tree)
	}
	w.Unclaimed = nil
}

// pass notes the checkout as a turn left it.
func (w *Work) pass(snapshot protocol.Snapshot) {
	if snapshot.Tree != "" {
		w.Unclaimed = remember(w.Unclaimed, prefixOf(snapshot))
	}
}

// remember makes tree the newest of trees, and so the last to be forgotten.
func remember(trees []string, tree string) []string {
	return appendKeeping(slices.DeleteFunc(trees, func(t string) bool { return t == tree }), tree, keptTrees)
}

func (s *State) applyRebase(rebase protocol.Rebase) {
	s.Work.moveTo(rebase.Snapshot)
	s.Work.Carry = rebase.Carry
	if s.Claim != nil {
		s.Claim.Checked = false // the checks saw other files
	}
}

func prefixOf(snapshot protocol.Snapshot) string {
	return snapshot.Tree[:min(len(snapshot.Tree), treePrefix)]
}

// OwnsUnfinished reports whether a merge or rebase that a start finds under way
// is the team's: the run died, or it stopped with one.
func (s *State) OwnsUnfinished() bool {
	return s.Started() && (s.Work.Left.Tree == "" || s.Work.Left.Unfinished != "")
}
