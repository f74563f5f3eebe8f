// Package ntfy publishes to an ntfy server, and streams from one. A topic is a
// credential, so no error holds one. It knows nothing of runs.
package ntfy

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	// maxBytes is below ntfy's 4,096 and Firebase's 4,000, past which a phone gets only the start of a text.
	maxBytes = 3400
	// publishPatience bounds one request, and streamPatience the silence of a server that speaks every 45 seconds.
	publishPatience = 30 * time.Second
	streamPatience  = 3 * time.Minute
	maxEventBytes   = 1 << 20
)

// The priorities of a Message, apart from the usual one.
const (
	Low  = 2
	High = 4
)

// Message is a notification.
type Message struct {
	Topic    string   `json:"topic"`
	Title    string   `json:"title,omitzero"`
	Text     string   `json:"message"`
	Priority int      `json:"priority,omitzero"`
	Actions  []Action `json:"actions,omitzero"`
	// Sequence has it replace the last one with the same. Older servers and apps show both.
	Sequence string `json:"sequence_id,omitzero"`
}

// Action is a button that makes an HTTP request from the phone.
type Action struct {
	Kind    string            `json:"action"`
	Label   string            `json:"label"`
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitzero"`
	Body    string            `json:"body"`
	// Clear dismisses the notification once the request has succeeded.
	Clear bool `json:"clear"`
}

// Fits reports whether all of a message would reach a phone.
func (m Message) Fits() bool {
	encoded, _ := json.Marshal(m) // It has only strings and numbers.
	return len(encoded) <= maxBytes
}

// Refusal is a server's answer other than success.
type Refusal struct {
	Status int
	Why    string
}

func (r *Refusal) Error() string { return fmt.Sprintf("it answered %d (%s)", r.Status, r.Why) }

// IsDenied reports whether the server wants an access token, or a better one.
func IsDenied(err error) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && (refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusForbidden)
}

// Client is one server. Token may be empty.
type Client struct{ Server, Token string }

// Button is an Action that publishes body to a topic.
func (c Client) Button(label, topic, body string) Action {
	action := Action{Kind: "http", Label: undecoded(label), Method: http.MethodPost, URL: c.Server + "/" + topic, Body: body, Clear: true}
	if c.Token != "" {
		action.Headers = map[string]string{"Authorization": "Bearer " + c.Token}
	}
	return action
}

// undecoded keeps ntfy from reading a title or a label as an encoded mail header, and showing other words.
func undecoded(text string) string { return strings.ReplaceAll(text, "=?", "= ?") }

// Publish returns nil only if ntfy has the message, which a network's login page cannot feign.
func (c Client) Publish(ctx context.Context, m Message) error {
	ctx, cancel := context.WithTimeout(ctx, publishPatience)
	defer cancel()
	m.Title = undecoded(m.Title)
	encoded, _ := json.Marshal(m) // It has only strings and numbers.
	body, err := c.do(ctx, http.MethodPost, "/", encoded, m.Topic)
	if err != nil {
		return err
	}
	defer body.Close()
	var stored event
	if json.NewDecoder(io.LimitReader(body, maxEventBytes)).Decode(&stored) != nil || stored.Event != "message" {
		return errors.New("its answer is not ntfy's")
	}
	return nil
}

type event struct{ Event, Message string }

// Stream hears all that the server has kept of a topic, and then what comes, until ctx ends or the connection fails.
func (c Client) Stream(ctx context.Context, topic string, hear func(text string)) error {
	// ntfy passes a message on before it keeps it, so one that comes as the stream opens is in neither part.
	// What it has kept is therefore read once more, at its first sign of life.
	reread := sync.OnceValue(func() error { return c.read(ctx, topic, "&poll=1", hear, func() error { return nil }) })
	return cmp.Or(c.read(ctx, topic, "", hear, reread), errors.New("it closed the connection"))
}

// read returns nil when the server ends its answer.
func (c Client) read(ctx context.Context, topic, query string, hear func(text string), onKeepalive func() error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(streamPatience, cancel)
	defer silence.Stop()
	body, err := c.do(ctx, http.MethodGet, "/"+topic+"/json?since=all"+query, nil, topic)
	if err != nil {
		return err
	}
	defer body.Close()
	lines := bufio.NewScanner(body)
	for lines.Buffer(nil, maxEventBytes); lines.Scan(); silence.Reset(streamPatience) {
		var e event
		if json.Unmarshal(lines.Bytes(), &e) == nil && e.Event == "message" {
			hear(e.Message)
		} else if e.Event == "keepalive" {
			if err := onKeepalive(); err != nil {
				return err
			}
		}
	}
	return lines.Err()
}

// do follows no redirect, which would take the topic to another server.
func (c Client) do(ctx context.Context, method, path string, body []byte, topic string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.Server+path, bytes.NewReader(body))
	if err != nil {
		return nil, withoutURL(err)
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	var told struct{ Error string }
	_ = json.NewDecoder(io.LimitReader(response.Body, 1000)).Decode(&told) // A proxy's page says nothing more than its status.
	return nil, &Refusal{response.StatusCode, cmp.Or(strings.ReplaceAll(told.Error, topic, "TOPIC"), http.StatusText(response.StatusCode))}
}

func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// Pause is the wait after some failures in a row. ntfy allows a request every five seconds, and bans
// those who keep being refused, so a refusal is retried far more slowly than a network that is down.
func Pause(failures int, last error) time.Duration {
	first := time.Second
	if refusal, ok := errors.AsType[*Refusal](last); ok && refusal.Status < http.StatusInternalServerError {
		first = 10 * time.Second
	}
	return first << min(failures, 6)
}
