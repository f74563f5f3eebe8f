package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Unready says why a run's work may not be fit to take. failing are the checks that refused its last done.
func Unready(status protocol.Status, failing []protocol.CheckResult) (warnings []protocol.Line) {
	if status == protocol.Completed {
		return nil
	}
	for _, check := range failing {
		warnings = append(warnings, toned(protocol.ToneBad, "The check %q failed when it last ran: %s", check.Name, words.Line(check.Problem)))
	}
	return append(warnings, urgent("The run has not completed, so no audit has accepted this work."))
}

// Branch is the screen for making a branch of the team's change.
func Branch(preview protocol.BranchPreview, wanted protocol.BranchParams) protocol.Screen {
	if preview.Exists {
		return protocol.Screen{Sections: Branched(protocol.BranchResult{BranchPreview: preview})}
	}
	params := protocol.BranchParams{Name: preview.Name, Commits: wanted.Commits, Digest: preview.Commit, Allow: protocol.CredentialIDs(preview.Credentials)}
	credentials, also := addedCredentials(preview.Credentials)
	mixed := pathList("The work depends on your own edits, so the branch has some of them", preview.Mixed,
		urgent("The team changed lines or files that were yours. Read these before you push."))
	lacks := pathList("Your own edits are not on the branch", slices.DeleteFunc(slices.Clone(preview.Lacks), func(path string) bool { return slices.Contains(preview.Mixed, path) }),
		faint("The team worked and the checks ran with them in place, so the work may need them."))
	lacks.Fold = shownFiles
	return protocol.Screen{
		Question: "Make the branch " + preview.Name + also + "?",
		Sections: sections(slices.Concat(
			[]protocol.Section{section("", preview.Warnings...), credentials, mixed},
			shipment(preview.Shipment, when(preview.Base != "", fmt.Sprintf(" on top of %.7s", preview.Base))),
			[]protocol.Section{lacks, LeftOut(preview.LeftOut)},
		)...),
		Accept: new(sending(protocol.MethodBranch, params, protocol.Action{Name: "branch", Label: "Make the branch"})),
	}
}

// branchToName is Branch for a surface that lets the name be changed.
func branchToName(preview protocol.BranchPreview, wanted protocol.BranchParams) protocol.Screen {
	screen := Branch(preview, wanted)
	if screen.Accept != nil {
		screen.Question = strings.Replace(screen.Question, "the branch "+preview.Name, "this branch", 1)
		screen.Fields = []protocol.Field{{Param: "name", Label: "Name", Kind: protocol.FieldText, Value: preview.Name}}
	}
	return screen
}

// Branched says what became of a branch.
func Branched(result protocol.BranchResult) []protocol.Section {
	outcome := cmp.Or(when(result.Exists, plain("The branch %s has this work already.", result.Name)), plain("Made the branch %s.", result.Name))
	outcome.Text += " Your checkout and your current branch are as they were. For a pull request:"
	name, _ := syntax.Quote(result.Name, syntax.LangBash) // it fails only for a NUL, which no branch's name has
	return sections(section("", outcome, code("git push -u origin "+name)))
}

// LeftOut names what a diff or a branch does not hold.
func LeftOut(files []protocol.LeftOut) protocol.Section {
	return uncommitted("Not part of the team's change", protocol.BaselineView{LeftOut: files})
}

// shipment lists commits and their files. where follows the count of commits.
func shipment(s protocol.Shipment, where string) []protocol.Section {
	return []protocol.Section{
		{Title: words.Count(s.CommitCount, "commit") + where, Lines: linesOf(s.Commits, commitLine), Fold: shownFiles},
		{Title: words.Count(s.FileCount, "file"), Changes: s.Files, Fold: 2 * shownFiles},
	}
}

func commitLine(commit protocol.CommitLine) protocol.Line {
	return plain("%.7s %s", commit.Hash, words.Line(commit.Subject))
}

// pathList is empty if there are no paths.
func pathList(title string, paths []string, notes ...protocol.Line) protocol.Section {
	lines := linesOf(paths, func(path string) protocol.Line { return plain("%s", words.OnOneLine(path)) })
	return protocol.Section{Title: title, Lines: lines, Notes: when(len(paths) > 0, notes)}
}

// addedCredentials also gives the words that a question gains.
func addedCredentials(found []protocol.Credential) (list protocol.Section, also string) {
	list.Title = "The work adds a credential"
	for _, c := range found {
		list.Lines, also = append(list.Lines, urgent("%s", words.Credential(c))), ", with these credentials"
	}
	return list, also
}
