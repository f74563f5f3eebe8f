// Package phone lets the user answer runs from a phone, through an ntfy server and no
// open port. Notifications go to one topic, and their buttons publish tokens to another.
// It knows no surface, nor the process that hosts a Line.
package phone

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"
	"unicode/utf8"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/phone/ntfy"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/secret"
	"autodev/sidecar/internal/words"
)

// steady is how long a stream must last for its end not to count as one more failure in a row.
const steady = time.Minute

// link is the way to one phone.
type link struct {
	runs.Pairing
	secrets *secret.Known
}

func linkTo(pairing runs.Pairing, env []string) link {
	l := link{pairing, new(secret.Known)}
	l.secrets.LearnEnv(env)
	return l
}

func (l link) client() ntfy.Client { return ntfy.Client{Server: l.Server, Token: l.Token} }

// answers is a topic of its own, so that the phone is not notified of them.
func (l link) answers() string { return l.Topic + "-answers" }

func (l link) message(n runs.Notification) ntfy.Message {
	m := ntfy.Message{Topic: l.Topic, Title: l.secrets.Mask(n.Title), Text: l.secrets.Mask(n.Text), Sequence: n.About}
	pressing := ntfy.Client{Server: l.Server}
	if l.TokenInButtons {
		pressing.Token = l.Token
	}
	for _, button := range n.Buttons {
		m.Actions, m.Priority = append(m.Actions, pressing.Button(l.secrets.Mask(button.Label), l.answers(), button.Token)), ntfy.High
	}
	if n.Quiet {
		m.Priority = ntfy.Low
	}
	return m
}

// send cuts a text that is too long. One that has an Approve button is known to fit.
func (l link) send(ctx context.Context, n runs.Notification) error {
	m := l.message(n)
	for chars := utf8.RuneCountInString(m.Text); !m.Fits() && chars > 1; {
		chars = chars * 9 / 10
		m.Text = words.Cut(m.Text, chars)
	}
	if err := l.client().Publish(ctx, m); err != nil {
		return fmt.Errorf("cannot send to %s: %w", l.Server, err)
	}
	return nil
}

// listen hears every text on the topic of answers until ctx ends, and all of them again after each break.
func (l link) listen(ctx context.Context, hear func(text string)) {
	for failures := 0; ; failures++ {
		began := time.Now()
		err := l.client().Stream(ctx, l.answers(), hear)
		if time.Since(began) > steady {
			failures = 0
		}
		if failures == 0 && ctx.Err() == nil {
			slog.Warn("cannot hear the phone, and will keep trying", "server", l.Server, "error", err)
		}
		if alarm.Sleep(ctx, ntfy.Pause(failures, err)) != nil {
			return
		}
	}
}

// Status says which phone is paired, if any.
func Status(run *control.Run) (*protocol.Phone, error) {
	pairing, err := runs.ReadPairing(run.Project.Home())
	if !pairing.Exists() {
		return nil, err
	}
	calls, err := runs.ReadCalls(run.Project)
	return &protocol.Phone{Server: pairing.Server, Approves: pairing.Approves, Unsent: len(calls.Unsent), SendError: calls.SendError}, err
}

// Send sends one notification now, with no watcher.
func Send(ctx context.Context, run *control.Run, n runs.Notification) error {
	pairing, err := runs.ReadPairing(run.Project.Home())
	if err == nil && !pairing.Exists() {
		err = errors.New("no phone is paired; `autodev notify setup` pairs one")
	}
	if err != nil {
		return err
	}
	return linkTo(pairing, run.Env).send(ctx, n)
}
