package engine_test

import (
	"testing"

	"autodev/shared/protocol"
)

func TestCorrectionsArePartOfTheGoalFromThenOn(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.AwaitingUser, builder(func(a *actor) {
		a.result.Session.ID = "s1"
		a.use("tell_user", args{"text": "I chose tabs."})
		a.use("post", args{"kind": "say", "text": "Which database?", "handoff": "user"})
	}))
	s.request(protocol.Request{Kind: protocol.RequestAnswer, Item: "n1", Text: "Use spaces."})
	s.send("Postgres.")
	s.play(protocol.Gated, builder(func(a *actor) {
		a.result.Session.ID = "s1"
		a.use("post", args{"kind": "gate", "text": "May I?", "action": "npm publish"})
	}))
	s.request(protocol.Request{Kind: protocol.RequestDeny, Item: "g5", Text: "Never publish."})
	s.send("Keep the API.")
	corrections := []string{
		"> I chose tabs.\nThe user answered:\n> Use spaces.", "> Which database?\nThe user answered:\n> Postgres.",
		"> npm publish\nThe user denied that request, and said:\n> Never publish.", "The user wrote:\n> Keep the API.",
	}
	s.play(protocol.AwaitingUser,
		builder(func(a *actor) {
			// The session goes on, with the brief that it began with.
			a.has(a.Session.ID+a.Prompt, append(corrections, "s1")...)
			a.post("handoff", "reviewer")
		}),
		reviewer(func(a *actor) { a.has(a.Brief, corrections...); asks(a) }))
}
