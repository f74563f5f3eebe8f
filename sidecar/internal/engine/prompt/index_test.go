package prompt_test

import (
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/rules"
)

func TestWhatATurnIsForArrivesWholeAndNeedsNoLookingUp(t *testing.T) {
	long := strings.Repeat("A finding.\n", 500) + "The last one."
	for name, post := range map[string]protocol.Post{
		"handoff":      {From: "reviewer", Kind: protocol.Handoff, Handoff: "builder"},
		"rejection":    {From: protocol.Audit, Review: &protocol.Review{}},
		"failed check": {From: protocol.System, Review: &protocol.Review{Failed: []string{"tests"}}},
		"delivery":     {From: protocol.System, Delivery: &protocol.Delivery{For: "builder"}},
	} {
		post.Text = long
		for _, thread := range [][]protocol.Post{{post}, {post, say("user", "And use tabs.")}} {
			if got := turnAfter(rules.New(), "", thread...); !strings.Contains(got, "\n> The last one.") || strings.Contains(got, "read_thread") {
				t.Errorf("%s, of %d posts:\n%.400s", name, len(thread), got)
			}
		}
	}
}

func TestAPostTooLongForAPromptIsCutAndLookedUp(t *testing.T) {
	got := turnAfter(rules.New(), "", say("reviewer", strings.Repeat("é", 100_000)))
	if size := len([]rune(got)); size > 31_000 || !strings.Contains(got, `read_thread {"after":0,"limit":1}`) {
		t.Errorf("%d characters, ending in:\n%s", size, got[len(got)-400:])
	}
}

func TestARequestIsShownHoweverManyPostsFollowIt(t *testing.T) {
	state := rules.New()
	state.ApplyPost(protocol.Post{Seq: 1, From: "reviewer", Kind: protocol.Handoff, Handoff: "builder"})
	for seq := range int64(10) {
		state.ApplyPost(protocol.Post{Seq: seq + 2, From: protocol.System, Delivery: &protocol.Delivery{}})
	}
	if got := prompt.Older(state, state.Schedule(newTeam()), state.Unread("builder")); !slices.Equal(got, []int64{1, 2, 3}) {
		t.Errorf("the older posts are %v", got)
	}
}

func TestUserWork(t *testing.T) {
	changes := []protocol.Change{{Path: "draft.go", Kind: protocol.Added}, {Path: "odd\nname", Kind: protocol.Modified}}
	golden(t, "user-work", prompt.Load().UserWork("0123456789abcdef", changes)+prompt.Load().Tools(protocol.Command))
}
