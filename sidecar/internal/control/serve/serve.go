// Package serve keeps the tokens of the browser's page, and the server that runs in the background.
package serve

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
)

// keptTokens is how many of a detached server's addresses stay good.
const keptTokens = 16

// Token is the secret in a browser's address. It is never stored, logged or
// passed to another process, where an agent could read it.
type Token string

// NewToken refuses an agent, since a token carries the user's authority.
func NewToken(run *control.Run) (Token, error) {
	if err := run.Authorize(); err != nil {
		return "", err
	}
	return Token(rand.Text()), nil
}

// Is compares digests, so the time that it takes says nothing of the token.
func (t Token) Is(offered string) bool { return t.digest() == Token(offered).digest() }

func (t Token) digest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(t))) }

// Admits reports whether a token is one that Detach was given.
func Admits(run *control.Run, offered string) bool {
	served, _ := run.Project.Served() // what cannot be read admits nobody
	return slices.Contains(served.Tokens, Token(offered).digest())
}

// Detach makes sure that a detached server runs and admits token. A port
// of 0 is any that is free.
func Detach(ctx context.Context, run *control.Run, port int, token Token) (project.Served, error) {
	return change(ctx, run, func(served *project.Served) error {
		if !proc.Alive(served.Process) {
			*served = project.Served{Port: port}
			if err := launch(ctx, run, served); err != nil {
				return err
			}
		} else if port != 0 && port != served.Port {
			return fmt.Errorf("the page is served on port %d already; run `autodev serve --stop` first", served.Port)
		}
		served.Tokens = append(served.Tokens[max(len(served.Tokens)-keptTokens+1, 0):], token.digest())
		return nil
	})
}

// Revive starts a detached server that died again, at the address that it had.
func Revive(ctx context.Context, run *control.Run) (revived bool, err error) {
	if served, err := run.Project.Served(); err != nil || served.Port == 0 || proc.Alive(served.Process) {
		return false, err
	}
	var launchErr error
	_, err = change(ctx, run, func(served *project.Served) error {
		if served.Port == 0 || proc.Alive(served.Process) {
			return nil
		}
		if launchErr = launch(ctx, run, served); launchErr != nil {
			// Whatever has the port now may have been sent the tokens by an open page.
			*served = project.Served{}
			launchErr = fmt.Errorf("the browser's server had died, and `autodev serve --daemon` must start another: %w", launchErr)
		}
		revived = launchErr == nil
		return nil
	})
	return revived && err == nil, cmp.Or(err, launchErr)
}

// Stop ends the detached server and its tokens, and reports whether it was running.
func Stop(ctx context.Context, run *control.Run) (stopped bool, err error) {
	_, err = change(ctx, run, func(served *project.Served) error {
		if stopped = proc.Alive(served.Process); stopped {
			proc.EndAlone(served.Process) // a run that it started is its child
		}
		*served = project.Served{}
		return nil
	})
	return stopped, err
}

func change(ctx context.Context, run *control.Run, edit func(*project.Served) error) (none project.Served, err error) {
	if err := cmp.Or(run.Authorize(), run.MakeDir()); err != nil {
		return none, err
	}
	lock := flock.New(run.Project.ServeLockPath())
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return none, err
	}
	defer lock.Close()
	served, err := run.Project.Served()
	if err == nil {
		err = edit(&served)
	}
	switch {
	case err != nil:
		return none, err
	case served.Port == 0:
		return none, run.Project.ForgetServed()
	}
	return served, run.Project.SetServed(served)
}

func launch(ctx context.Context, run *control.Run, served *project.Served) error {
	greeting, err := run.Detach(ctx, "the server ended as it started", "serve", "--detached", "--port", strconv.Itoa(served.Port))
	if err != nil {
		return err
	}
	served.Port = greeting.Port
	served.Process, err = proc.Identify(greeting.PID)
	return err
}
