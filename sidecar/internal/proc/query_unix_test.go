//go:build unix

package proc_test

import (
	"errors"
	"testing"

	"autodev/sidecar/internal/proc"
)

func TestAQueryGivesNoInputAndReturnsAllThatCameBack(t *testing.T) {
	answer, err := proc.Query(t.Context(), proc.Spec{Argv: proc.Shell("cat; printf out; printf err >&2; exit 3")})
	if err != nil || string(answer.Stdout) != "out" || answer.StderrTail != "err" || answer.ExitCode != 3 {
		t.Errorf("got %+v, %v", answer, err)
	}
}

func TestAQueryEndsAProgramThatNeverStopsAnswering(t *testing.T) {
	if _, err := proc.Query(t.Context(), proc.Spec{Argv: []string{"yes"}}); !errors.Is(err, proc.ErrLongAnswer) {
		t.Errorf("got %v", err)
	}
}
