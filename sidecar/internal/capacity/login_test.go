package capacity

import (
	"context"
	"errors"
	"testing"

	"autodev/shared/protocol"
)

func TestALoginEndsAFailedReadingAndMakesAnotherDue(t *testing.T) {
	failure := errors.New("not logged in")
	machine := Machine{Home: t.TempDir(), Read: func(context.Context, protocol.Account) (protocol.Reading, error) {
		return using(use{"5h": 20}), failure
	}}
	if got := machine.Check(t.Context(), work1(), Policy{}); got.Reason != failure.Error() {
		t.Fatalf("before the login, the reason is %q", got.Reason)
	}
	failure = nil
	must(t, machine.LoggedIn(work1()))
	if got := machine.Cached(work1(), Policy{}); got.Reason != "no reading yet" {
		t.Errorf("after the login, the reason is %q", got.Reason)
	}
	if got := machine.Check(t.Context(), work1(), Policy{}); got.Level != protocol.LevelOK {
		t.Errorf("the next check gave %s", got.Line)
	}
}
