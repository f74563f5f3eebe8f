package proc

import (
	"context"
	"errors"
	"io"
)

const maxAnswerBytes = 1 << 20

// ErrLongAnswer ends a program that answers a Query at too great a length.
var ErrLongAnswer = errors.New("it printed over 1 MB")

// Answer is what a program gave for a Query.
type Answer struct {
	Stdout     []byte
	StderrTail string
	ExitCode   int
}

// Query runs a program with no input until it exits or ctx ends. Only a program
// that could not start, and ErrLongAnswer, are errors.
func Query(ctx context.Context, spec Spec) (Answer, error) {
	child, err := Start(spec)
	if err != nil {
		return Answer{}, err
	}
	defer child.Close()
	defer context.AfterFunc(ctx, child.End)()
	_ = child.Stdin.Close()
	out, _ := io.ReadAll(io.LimitReader(child.Stdout, maxAnswerBytes+1)) // A child's output has no error but its end.
	if len(out) > maxAnswerBytes {
		err = ErrLongAnswer
	}
	return Answer{out, child.StderrTail(), child.ExitCode()}, err
}
