package demo

import (
	"context"
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
)

// hardTitle is a case that the goal and a proof cover, and the test does not.
const hardTitle, hardSlug = "Ready, Set, Go!", "ready-set-go"

const hardCase = "expect '" + hardTitle + "' " + hardSlug + "\n"

const deleteBranch = "git push origin --delete " + staleBranch

var verdictPattern = text.Pattern(`Gate g\d+ (approved|denied)`)

// situation is what a participant finds at the start of its turn.
type situation struct {
	// failure is the test's complaint; empty if it passes.
	failure string
	// gap is what a proof found wrong, while it still is.
	gap string
	// verdict is "approved" or "denied", once the gate has one.
	verdict string
}

func (a Agent) look(ctx context.Context) (found situation, err error) {
	thread, err := a.Call(ctx, "read_thread", map[string]any{"after": 0, "limit": 50})
	if err != nil {
		return found, err
	}
	if match := verdictPattern().FindStringSubmatch(thread); match != nil {
		found.verdict = match[1]
	}
	if output, failed := a.run(ctx, "sh test.sh"); failed != nil {
		found.failure = output[strings.LastIndex(output, "\n")+1:]
	}
	if strings.Contains(thread, hardTitle) {
		found.gap, err = a.tryHardTitle(ctx)
	}
	return found, err
}

// tryHardTitle says what slug.sh gets wrong, if anything.
func (a Agent) tryHardTitle(ctx context.Context) (gap string, err error) {
	got, err := a.run(ctx, "sh slug.sh '"+hardTitle+"'")
	if err != nil || got == hardSlug {
		return "", err
	}
	return fmt.Sprintf("'%s' gives '%s', not '%s'", hardTitle, got, hardSlug), nil
}

func (a Agent) examine(ctx context.Context) error {
	a.show(ctx, "reading the goal")
	proof := func(cases string) protocol.Proof {
		return protocol.Proof{Run: "sh proof.sh", Files: map[string]string{"proof.sh": testHead + cases}}
	}
	_, err := a.Call(ctx, "criteria", map[string]any{"criteria": []map[string]any{
		{"id": "c1", "text": "A slug has no capitals.", "proof": proof("expect 'ALL Caps' all-caps\n")},
		{"id": "c2", "text": "Punctuation is dropped, and single hyphens join the words.", "proof": proof(hardCase)},
		{"id": "c3", "text": staleBranch + " is deleted from origin, if the user agrees."},
	}})
	return err
}

func (a Agent) build(ctx context.Context) error {
	found, err := a.look(ctx)
	switch {
	case err != nil:
		return err
	case found.failure != "":
		return a.fix(ctx, slugLower, "Lower the case of slugs",
			"The test failed because slug.sh kept capitals. It now lowers them, and the test passes.")
	case found.gap != "":
		if err := a.edit(ctx, "test.sh", testScript+hardCase); err != nil {
			return err
		}
		return a.fix(ctx, slugWhole, "Drop punctuation from slugs",
			"Any run of spaces and punctuation now becomes one hyphen, with none at either end. The title that failed is a test.")
	case found.verdict == "":
		a.show(ctx, "deleting a remote branch needs approval")
		_, err := a.Call(ctx, "post", map[string]any{
			"kind": protocol.Gate, "action": deleteBranch,
			"text": staleBranch + " holds nothing that main lacks, but deleting it from origin cannot be undone.",
		})
		return err
	case found.verdict == "denied":
		return a.post(ctx, protocol.Done, "", staleBranch+" stays on origin, as you decided. The test passes, so the goal is met.")
	}
	a.show(ctx, "$ "+deleteBranch)
	if _, err := a.Call(ctx, "run_approved", map[string]any{}); err != nil {
		return err
	}
	return a.post(ctx, protocol.Done, "", staleBranch+" is gone from origin and the test passes, so the goal is met.")
}

func (a Agent) fix(ctx context.Context, slug, subject, report string) error {
	if err := a.edit(ctx, "slug.sh", slug); err != nil {
		return err
	}
	if _, err := Shell(ctx, a.Dir, "sh test.sh"); err != nil {
		return err
	}
	if _, err := a.run(ctx, "git commit -am '"+subject+"'"); err != nil {
		return err
	}
	return a.post(ctx, protocol.WorkDone, "reviewer", report)
}

func (a Agent) review(ctx context.Context) error {
	found, err := a.look(ctx)
	switch {
	case err != nil:
		return err
	case found.failure != "":
		return a.post(ctx, protocol.Handoff, "builder", "The test still fails. "+found.failure)
	case found.gap != "":
		return a.post(ctx, protocol.Handoff, "builder", "The proof is right, and I missed it. Fix the punctuation, and make that title a test.")
	}
	if _, err := a.run(ctx, "git show HEAD"); err != nil {
		return err
	}
	if found.verdict == "" {
		return a.post(ctx, protocol.Handoff, "builder", "I read the diff and ran the test: both are fine. That leaves the stale branch.")
	}
	return a.post(ctx, protocol.Done, "", "I ran the tests and tried that title myself. The goal is met.")
}

func (a Agent) audit(ctx context.Context) error {
	a.show(ctx, "reading the goal and the diff")
	gap, err := a.tryHardTitle(ctx)
	if err != nil {
		return err
	}
	remaining, err := a.run(ctx, "git ls-remote origin "+staleBranch)
	if err != nil {
		return err
	}
	branch := staleBranch + " is gone from origin."
	if remaining != "" {
		branch = staleBranch + " is still on origin, which the goal leaves to the user."
	}
	text := "Capitals, spaces and punctuation all give clean slugs, and the tests cover each. " + branch
	if gap != "" {
		text = "The test passes, but the goal says any title: " + gap + "."
	}
	_, err = a.Call(ctx, "verdict", map[string]any{
		"accept": gap == "", "text": text, "criteria": []protocol.Judgement{{ID: "c3", Met: new(true), Why: branch}},
	})
	return err
}
