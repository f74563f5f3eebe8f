package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// shownFiles keeps a question on the same screen as what it is about.
const shownFiles = 8

// Restore is the screen for a restore. It folds nothing: the user agrees to every file.
func Restore(preview protocol.RestorePreview) protocol.Screen {
	const question = "Restore these files?"
	if len(preview.Changes) == 0 && !preview.Interrupted {
		return protocol.Screen{Question: when(preview.Live, question), Sections: Restored(protocol.RestoreResult{RestorePreview: preview})}
	}
	params := protocol.RestoreParams{RestorePreviewParams: protocol.RestorePreviewParams{RestoreTarget: preview.RestoreTarget}, Digest: preview.Digest}
	return protocol.Screen{
		Question: question,
		Sections: sections(
			section("", when(preview.Interrupted, urgent("The last restore stopped halfway. This is what remains to do."))),
			protocol.Section{Title: "Going back to " + restoreGoal(preview.RestoreTarget) + " changes " + words.Count(len(preview.Changes), "file"), Changes: preview.Changes},
			leftAlone(preview.Spared),
			section("",
				when(preview.Live, plain("It waits for this turn to end. Cancel until then, and the run goes on.")),
				faint("The files as they are now are saved first, so you can undo this. Commits and the thread stay, and the run is left paused.")),
		),
		Accept: new(sending(protocol.MethodRestore, params, protocol.Action{
			Name: "restore", Label: cmp.Or(when(preview.Undo, "Undo restore"), "Restore"), Done: restoredTo(preview),
		})),
	}
}

// Restored says what a restore did.
func Restored(result protocol.RestoreResult) []protocol.Section {
	if !result.Restored {
		return sections(leftAlone(result.Spared), section("", plain("Nothing to restore: no file needs to change for %s.", restoreGoal(result.RestoreTarget))))
	}
	unignored := pathList("No longer in .gitignore, so kept hidden by .git/info/exclude", result.Unignored)
	return sections(unignored, section("", plain("%s", restoredTo(result.RestorePreview))))
}

func restoredTo(preview protocol.RestorePreview) string {
	return fmt.Sprintf("Restored %s to %s. The run is paused.", words.Count(len(preview.Changes), "file"), restoreGoal(preview.RestoreTarget))
}

func restoreGoal(target protocol.RestoreTarget) string {
	return cmp.Or(when(target.Undo, "the state before the last restore"), fmt.Sprint("checkpoint ", target.Seq, when(target.Ignored, " (ignored files only)")))
}

func leftAlone(spared []protocol.Spared) protocol.Section {
	files := section("Left alone")
	for _, file := range spared {
		files.Notes = append(files.Notes, plain("%s %s", words.OnOneLine(file.Path), file.Why))
	}
	return files
}

// Prune is the screen for dropping checkpoints.
func Prune(prunable protocol.PruneResult) protocol.Screen {
	return protocol.Screen{Question: "Drop them for good?", Sections: sections(
		section("These archived runs lose their checkpoints, and the files saved beside them", plain("%s", strings.Join(prunable.Runs, ", "))),
		section("This run loses its damaged checkpoints", plain("%s", strings.Join(prunable.Damaged, ", "))),
	)}
}

// Merge is the screen for merging a worktree's work into the user's checkout.
// branch names an archived run's worktree, and is empty for this run's.
func Merge(preview protocol.MergePreview, branch string) protocol.Screen {
	checkout := preview.BaselineView
	credentials, also := addedCredentials(preview.Credentials)
	params := protocol.MergeParams{Branch: branch, Allow: protocol.CredentialIDs(preview.Credentials)}
	return protocol.Screen{
		Question: "Merge the run's work into " + branchName(checkout.Branch) + also + "?",
		Sections: sections(slices.Concat(
			[]protocol.Section{section("", preview.Warnings...), credentials},
			shipment(preview.Incoming, ""),
			[]protocol.Section{
				uncommitted("Your own changes stay uncommitted", checkout),
				section("", plain("Merging commits the work in the run's worktree, and brings it into your checkout.")),
			})...),
		Accept: new(sending(protocol.MethodMerge, params, protocol.Action{Name: "merge", Label: "Merge"})),
	}
}

// Merged says what a merge did.
func Merged(result protocol.MergeResult) []protocol.Section {
	outcome := plain("Merged %s into %s.", result.Branch, branchName(result.Into))
	if result.Commit == "" {
		outcome = plain("Nothing to merge: you have all the work of %s.", result.Branch)
	}
	return sections(uncommitted("Not merged, and still in the worktree", protocol.BaselineView{LeftOut: result.LeftOut}),
		section("", append([]protocol.Line{outcome}, worktreeFate(result.Worktree, "are")...)...))
}

func uncommitted(title string, files protocol.BaselineView, lines ...protocol.Line) protocol.Section {
	shown := protocol.Section{Title: title, Lines: nonZero(lines...), Changes: files.Changes, Fold: shownFiles}
	for _, file := range files.LeftOut {
		shown.Notes = append(shown.Notes, faint("%s is left out because it %s", words.OnOneLine(file.Path), file.Why))
	}
	return shown
}

func branchName(branch string) string { return cmp.Or(branch, "the detached HEAD") }

// NewRun is the screen for archiving a run. worktree is nil if the run has none.
func NewRun(worktree *protocol.WorktreeView) protocol.Screen {
	return protocol.Screen{
		Question: "Archive this run and its memory?",
		Sections: sections(
			section("", plain("The thread, feed, goal, memory and unread messages are archived, and the team's entries leave the memory. Your own notes, your files and the team stay.")),
			section("This run has a worktree", worktreeFate(worktree, "will be")...)),
		Accept: new(sending(protocol.MethodNewRun, protocol.Target{}, protocol.Action{Name: "newRun", Label: "Archive", Done: "Archived."})),
	}
}

// Archived says what archiving a run did.
func Archived(result protocol.ArchiveResult) []protocol.Section {
	lines := nonZero(plain("Archived in %s%s.", result.Dir, when(result.Unread > 0, ", with "+words.Count(result.Unread, "unread message"))))
	if result.Dir == "" {
		lines[0] = plain("There is no run to archive.")
	}
	lines = append(lines, worktreeFate(result.Worktree, "are")...)
	lines = append(lines, when(len(result.Lanes) > 0, plain("The worktrees of lanes that never merged are kept, until you `git worktree remove` them:")))
	for _, lane := range result.Lanes {
		lines = append(lines, code(lane.Path))
	}
	return append(sections(section("", lines...)), Withdrawn(result.Withdrawals)...)
}

// Kept is Archived if the archive has left branches or worktrees that its preview did not name, and else nil.
func Kept(result *protocol.ArchiveResult) []protocol.Section {
	if result == nil || len(result.Withdrawals)+len(result.Lanes) == 0 {
		return nil
	}
	return Archived(*result)
}

// worktreeFate says what archiving does with a worktree. tense is "will be" or "are".
func worktreeFate(w *protocol.WorktreeView, tense string) []protocol.Line {
	if w == nil {
		return nil
	}
	if w.Kept == "" {
		return nonZero(plain("Its worktree and the branch %s %s removed: they hold nothing that you lack.", w.Branch, tense))
	}
	merge := when(w.Merge != "", plain("%s merges it, now or later.", w.Merge))
	if w.Missing {
		return nonZero(plain("Its branch %s is kept, because it %s.", w.Branch, w.Kept), merge)
	}
	return nonZero(plain("Its worktree is kept, on the branch %s, because it %s:", w.Branch, w.Kept), code(w.Path), merge)
}
