package forge

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"autodev/sidecar/internal/alarm"
)

const (
	// tries is how often a read is made of a server that fails. A write is made once, as it may have taken effect.
	tries      = 3
	retryDelay = 200 * time.Millisecond
	// unnamedWait is what GitHub asks of those whom a limit refuses without naming a wait.
	unnamedWait = time.Minute
	// keptBytes bounds the answers that are kept. Past it, all are forgotten and asked for afresh.
	keptBytes = 64 << 20
)

// transport signs requests to an API, makes each read conditional on the last answer, and keeps to rate limits.
type transport struct {
	api   *url.URL
	token string

	mu      sync.Mutex
	answers map[string]answer
	size    int
	until   time.Time
}

type answer struct {
	header http.Header
	body   []byte
}

// RoundTrip implements http.RoundTripper.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	// A log is served from elsewhere, which must not see the token.
	if to := request.URL; to.Scheme != t.api.Scheme || to.Host != t.api.Host || !strings.HasPrefix(to.Path, t.api.Path) {
		return http.DefaultTransport.RoundTrip(request)
	}
	for try := 1; ; try++ {
		response, err := t.once(request.Clone(request.Context()))
		if err != nil || response.StatusCode < http.StatusInternalServerError || request.Method != http.MethodGet || try == tries {
			return response, err
		}
		if err := alarm.Sleep(request.Context(), time.Duration(try)*retryDelay); err != nil {
			return nil, err
		}
	}
}

func (t *transport) once(request *http.Request) (*http.Response, error) {
	key := request.Method + " " + request.URL.String()
	t.mu.Lock()
	last, known := t.answers[key]
	until := t.until
	t.mu.Unlock()
	if time.Now().Before(until) {
		return nil, &WaitError{until}
	}
	request.Header.Set("Authorization", "Bearer "+t.token)
	if known {
		request.Header.Set("If-None-Match", last.header.Get("ETag"))
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	if _ = response.Body.Close(); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if until := waitIn(response, body, time.Now()); !until.IsZero() {
		if t.until = until; response.StatusCode >= http.StatusBadRequest {
			return nil, &WaitError{until}
		}
	}
	switch {
	case response.StatusCode == http.StatusNotModified && known:
		response.StatusCode, response.Header, body = http.StatusOK, last.header.Clone(), last.body
	case response.StatusCode == http.StatusOK && request.Method == http.MethodGet && response.Header.Get("ETag") != "":
		if t.size += len(body) - len(last.body); t.size > keptBytes {
			t.answers, t.size = map[string]answer{}, len(body)
		}
		t.answers[key] = answer{response.Header.Clone(), body}
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// waitIn is the time before which a response says to ask nothing more; zero if it says no such thing.
func waitIn(response *http.Response, body []byte, now time.Time) time.Time {
	header := response.Header
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return now.Add(time.Duration(max(seconds, 1)) * time.Second)
	}
	if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		theirs, err := http.ParseTime(header.Get("Date")) // This machine's clock may be wrong.
		if err != nil {
			theirs = now
		}
		return now.Add(max(time.Unix(reset, 0).Sub(theirs), time.Second))
	}
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusForbidden && bytes.Contains(body, []byte("rate limit")) {
		return now.Add(unnamedWait)
	}
	return time.Time{}
}
