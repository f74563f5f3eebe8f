package phone

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/phone/ntfy"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/runs"
)

// pairPatience leaves time to install the app.
const pairPatience = 15 * time.Minute

// ErrNeedsToken is a server's refusal of a pairing that has no access token.
var ErrNeedsToken = errors.New("the server needs an access token that may read and write the topics autodev-*")

// Look is what the user is shown before they pair a phone, or unpair it.
func Look(_ context.Context, run *control.Run) (protocol.PhoneView, error) {
	paired, _ := Status(run) // A pairing that cannot be read is replaced.
	return protocol.PhoneView{Phone: paired, Unconfined: run.Confinement(nil).Mechanism == ""}, run.Current().Authorize()
}

// ParseServer tidies the address of a server as it was typed.
func ParseServer(typed string) (string, error) {
	typed = cmp.Or(strings.TrimSpace(typed), protocol.DefaultPhoneServer)
	if !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	address, err := url.Parse(typed)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Hostname() == "" ||
		address.User != nil || strings.Trim(address.Path, "/")+address.RawQuery+address.Fragment != "" {
		return "", errors.New("the server must be an address such as https://ntfy.example.com, with no login or topic in it")
	}
	return address.Scheme + "://" + address.Host, nil
}

// Offer is a pairing whose test has been sent, and is yet to be answered.
type Offer struct {
	protocol.PhoneOffer
	link link
	// token is that of the test's button.
	token string
}

// Begin makes a topic and sends the test to it. The server keeps that until the phone has subscribed.
func Begin(ctx context.Context, run *control.Run, wanted protocol.PairParams) (*Offer, error) {
	server, err := ParseServer(wanted.Server)
	if err := cmp.Or(run.Current().Authorize(), err); err != nil {
		return nil, err
	}
	// secret's rules know a topic by this shape.
	topic := "autodev-phone-" + strings.ToLower(rand.Text())
	l := linkTo(runs.Pairing{Server: server, Topic: topic, Token: strings.TrimSpace(wanted.Token), Approves: wanted.Approves}, nil)
	if l.Token != "" { // It goes to the phone only if no answer could do without it.
		l.TokenInButtons = ntfy.IsDenied(ntfy.Client{Server: server}.Publish(ctx, ntfy.Message{Topic: l.answers(), Text: "test"}))
	}
	o := &Offer{link: l, token: rand.Text()}
	o.PhoneOffer = protocol.PhoneOffer{Server: server, Topic: topic, Link: appLink(server, topic), TokenInButtons: l.TokenInButtons}
	err = l.send(ctx, runs.Notification{Title: view.PairTitle, Text: view.PairTest, About: "pairing", Buttons: []runs.Button{{Label: view.PairButton, Token: o.token}}})
	switch {
	case ntfy.IsDenied(err) && l.Token == "":
		return nil, ErrNeedsToken
	case ntfy.IsDenied(err):
		return nil, fmt.Errorf("%w; the access token must be allowed to read and write the topics autodev-*", err)
	case err != nil:
		return nil, fmt.Errorf("%w; check the server's address", err)
	}
	return o, nil
}

// appLink has ntfy's Android app subscribe.
func appLink(server, topic string) string {
	scheme, host, _ := strings.Cut(server, "://")
	if scheme == "http" {
		topic += "?secure=false"
	}
	return "ntfy://" + host + "/" + topic
}

// Await stores the pairing, in place of any other, once the test is answered.
func (o *Offer) Await(ctx context.Context, run *control.Run) (none protocol.Paired, err error) {
	waiting, stop := context.WithTimeout(ctx, pairPatience)
	defer stop()
	answered := false
	o.link.listen(waiting, func(text string) {
		if text == o.token {
			answered = true
			stop()
		}
	})
	if !answered {
		return none, cmp.Or(ctx.Err(), errors.New("the test was not answered in time, so nothing was paired; try again"))
	}
	if err := runs.SetPairing(run.Project.Home(), o.link.Pairing); err != nil {
		return none, fmt.Errorf("store the pairing: %w", err)
	}
	paired := protocol.Paired{Phone: protocol.Phone{Server: o.Server, Approves: o.link.Approves}}
	// The phone is paired, whether or not it hears so, and whatever is open now is asked at the next alert if not here.
	_ = o.link.send(ctx, runs.Notification{Title: view.PairTitle, Text: view.PhonePaired(paired.Phone), About: "pairing", Quiet: true})
	_ = run.WakeQueue(ctx)
	return paired, nil
}

// Unpair forgets the phone. Each watcher that waited only for it then exits.
func Unpair(_ context.Context, run *control.Run) (protocol.Empty, error) {
	if err := run.Current().Authorize(); err != nil {
		return protocol.Empty{}, err
	}
	return protocol.Empty{}, runs.SetPairing(run.Project.Home(), runs.Pairing{})
}
