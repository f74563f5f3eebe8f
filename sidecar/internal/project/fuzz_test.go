package project

import (
	"testing"

	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/text"
)

func FuzzAnyParticipantFileIsReadOrHasAProblem(f *testing.F) {
	f.Add([]byte("\uFEFF---\r\nprovider: Claude\r\nwrites: no\r\n---\r\nReview.\r\n"))
	f.Add([]byte("\xff\xfe-\x00-\x00-\x00\n\x00"))
	f.Add([]byte("---\nprovider: command\ncommand:\n  - &a x\n  - *a\nmodel: |\n  m\n<<: {effort: !!str 1}\n---\nBuild."))
	f.Fuzz(func(t *testing.T, raw []byte) {
		const name = "participants/a.md"
		team, err := Parse(Files{name: text.Decode(raw)})
		if err == nil && team.Participants[0].Provider == "" || err != nil && len(config.Problems(err)) == 0 {
			t.Errorf("got %+v, %v", team.Participants, err)
		}
	})
}
