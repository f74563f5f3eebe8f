//go:build unix

package alarm

import (
	"context"
	"errors"
	"os/exec"
	"testing"
	"testing/synctest"
	"time"
)

var errLate = errors.New("late")

func TestAwakeTimeoutEndsOnTimeWithItsCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		ctx, cancel := WithAwakeTimeout(t.Context(), time.Hour, errLate)
		defer cancel()
		<-ctx.Done()
		if took := time.Since(began); took != time.Hour || !errors.Is(context.Cause(ctx), errLate) {
			t.Errorf("ended after %v with %v", took, context.Cause(ctx))
		}
	})
}

func TestTimeFrozenDoesNotCountTowardAnAwakeTimeout(t *testing.T) {
	if testing.Short() {
		t.Skip("freezes the test for two seconds")
	}
	ctx, cancel := WithAwakeTimeout(t.Context(), 2*time.Second, errLate)
	defer cancel()
	if err := exec.Command("sh", "-c", "kill -STOP $PPID; sleep 2; kill -CONT $PPID").Run(); err != nil {
		t.Fatal(err)
	}
	select {
	case <-ctx.Done():
		t.Error("the freeze used up the timeout")
	case <-time.After(50 * time.Millisecond):
	}
}
