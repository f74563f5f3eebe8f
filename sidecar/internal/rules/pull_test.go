package rules_test

import (
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

func TestTenRoundsPauseTheRunAndNoneIsTheUsersWord(t *testing.T) {
	state, team := rules.New(), teamOf("builder")
	for number := 1; number <= 2*rules.MaxRounds+1; number++ {
		news := protocol.Request{Kind: protocol.RequestNews, To: "builder", Text: "A check failed.", News: protocol.PullNews{Number: number}}
		record, err := state.Carry(news)
		if err != nil || record.Post.From != protocol.System {
			t.Fatalf("got %+v, %v", record.Post, err)
		}
		record.Post.Seq = state.Seq + 1
		state.ApplyPost(*record.Post)
		if _, err := state.Carry(news); err == nil {
			t.Fatal("the same news is carried twice")
		}
		stop, stops := state.Next(team, nil, time.Time{}).(rules.Stop)
		if stops != (number > 1 && number%rules.MaxRounds == 1) || stops && stop.Cause != protocol.CauseRounds {
			t.Fatalf("round %d: %+v", number, stop)
		} else if stops {
			state.ApplyEntry(protocol.Entry{Status: new(protocol.StatusChange(stop))})
			state.ApplyEntry(protocol.Entry{Daemon: &protocol.Process{PID: 1}})
		}
	}
	if state.UserTotal+state.CorrectionTotal+len(state.Approvals) > 0 {
		t.Errorf("%+v", state)
	}
}
