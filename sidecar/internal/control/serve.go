package control

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gofrs/flock"

	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
)

// keptTokens is how many of a detached server's addresses stay good.
const keptTokens = 16

// Token is the secret in a browser's address. It is never stored, logged or
// passed to another process, where an agent could read it.
type Token string

// NewToken refuses an agent, since a token carries the user's authority.
func (r *Run) NewToken() (Token, error) {
	if err := r.Authorize(); err != nil {
		return "", err
	}
	return Token(rand.Text()), nil
}

// Is compares digests, so the time that it takes says nothing of the token.
func (t Token) Is(offered string) bool { return t.digest() == Token(offered).digest() }

func (t Token) digest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(t))) }

// DetachedAdmits reports whether a token is one that ServeDetached was given.
func (r *Run) DetachedAdmits(offered string) bool {
	served, _ := r.Project.Served() // what cannot be read admits nobody
	return slices.Contains(served.Tokens, Token(offered).digest())
}

// ServeDetached makes sure that a detached server runs and admits token. A port
// of 0 is any that is free.
func (r *Run) ServeDetached(ctx context.Context, port int, token Token) (project.Served, error) {
	return r.changeServed(ctx, func(served *project.Served) error {
		if !proc.Alive(served.Process) {
			*served = project.Served{Port: port}
			if err := r.launchServer(ctx, served); err != nil {
				return err
			}
		} else if port != 0 && port != served.Port {
			return fmt.Errorf("the page is served on port %d already; run `autodev serve --stop` first", served.Port)
		}
		served.Tokens = append(served.Tokens[max(len(served.Tokens)-keptTokens+1, 0):], token.digest())
		return nil
	})
}

// ReviveServer starts a detached server that died again, at the address that it had.
func (r *Run) ReviveServer(ctx context.Context) (revived bool, err error) {
	if served, err := r.Project.Served(); err != nil || served.Port == 0 || proc.Alive(served.Process) {
		return false, err
	}
	var launchErr error
	_, err = r.changeServed(ctx, func(served *project.Served) error {
		if served.Port == 0 || proc.Alive(served.Process) {
			return nil
		}
		if launchErr = r.launchServer(ctx, served); launchErr != nil {
			// Whatever has the port now may have been sent the tokens by an open page.
			*served = project.Served{}
			launchErr = fmt.Errorf("the browser's server had died, and `autodev serve --daemon` must start another: %w", launchErr)
		}
		revived = launchErr == nil
		return nil
	})
	return revived && err == nil, cmp.Or(err, launchErr)
}

// StopServer ends the detached server and its tokens, and reports whether it was running.
func (r *Run) StopServer(ctx context.Context) (stopped bool, err error) {
	_, err = r.changeServed(ctx, func(served *project.Served) error {
		if stopped = proc.Alive(served.Process); stopped {
			proc.EndAlone(served.Process) // a run that it started is its child
		}
		*served = project.Served{}
		return nil
	})
	return stopped, err
}

func (r *Run) changeServed(ctx context.Context, change func(*project.Served) error) (none project.Served, err error) {
	if err := cmp.Or(r.Authorize(), r.MakeDir()); err != nil {
		return none, err
	}
	lock := flock.New(r.Project.ServeLockPath())
	if _, err := lock.TryLockContext(ctx, lockInterval); err != nil {
		return none, err
	}
	defer lock.Close()
	served, err := r.Project.Served()
	if err == nil {
		err = change(&served)
	}
	switch {
	case err != nil:
		return none, err
	case served.Port == 0:
		return none, r.Project.ForgetServed()
	}
	return served, r.Project.SetServed(served)
}

func (r *Run) launchServer(ctx context.Context, served *project.Served) error {
	greeting, err := r.detach(ctx, "serve", "--detached", "--port", strconv.Itoa(served.Port))
	if errors.Is(err, errNoGreeting) {
		return fmt.Errorf("the server ended as it started; see %s", r.DaemonLogPath())
	} else if err != nil {
		return err
	}
	served.Port = greeting.Port
	served.Process, err = proc.Identify(greeting.PID)
	return err
}
