package web

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/coder/websocket"

	"autodev/sidecar/internal/rpc"
)

// serve returns the host of a site whose token is "secret". It must stop cleanly with its sockets still open.
func serve(t *testing.T) string {
	listener, err := Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	site := Site{
		RPC:    rpc.Server{Dir: "/project"},
		Bundle: fstest.MapFS{"panel.js": {Data: []byte("the script")}},
		Admits: func(token string) bool { return token == "secret" },
	}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- site.Serve(ctx, listener) }()
	t.Cleanup(func() {
		cancel()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return listener.Addr().String()
}

func TestOnlyItsOwnPageWithTheTokenIsAnswered(t *testing.T) {
	own := serve(t)
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	// Host and Origin are only headers: every request goes to the test's own server.
	for _, c := range []struct {
		path, host, origin string
		status             int
		body               string
	}{
		{path: "/?token=secret", status: 200, body: `src="/assets/secret/panel.js"`},
		{path: "/?token=secret", host: "localhost:9000", origin: "http://localhost:9000", status: 200},
		{path: "/assets/secret/panel.js", status: 200, body: "the script"},
		{path: "/", status: 401, body: "autodev serve"},
		{path: "/?token=guess", status: 401},
		{path: "/rpc", status: 401},
		{path: "/panel.js", status: 401},
		{path: "/assets/guess/panel.js", status: 401},
		{path: "/?token=secret", host: "foreign.invalid", status: 403},
		{path: "/?token=secret", host: "localhost.invalid:80", status: 403},
		{path: "/rpc?token=secret", origin: "http://foreign.invalid", status: 403},
		{path: "/rpc?token=secret", origin: "http://127.0.0.1:1", status: 403},
		{path: "/rpc?token=secret", origin: "null", status: 403},
	} {
		request, _ := http.NewRequest(http.MethodGet, "http://"+own+c.path, nil)
		request.Host = cmp.Or(c.host, own)
		if c.origin != "" {
			request.Header.Set("Origin", c.origin)
		}
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		policy := response.Header.Get("Content-Security-Policy")
		if response.StatusCode != c.status || !strings.Contains(string(body), c.body) {
			t.Errorf("%+v: got %d %q", c, response.StatusCode, body)
		}
		if c.status == http.StatusOK && (!strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe")) {
			t.Errorf("%+v: the policy is %q", c, policy)
		}
	}
}

func TestSocketCarriesOneMessageAFrameWithNoHandshake(t *testing.T) {
	own := serve(t)
	conn, _, err := websocket.Dial(t.Context(), "ws://"+own+"/rpc?token=secret", &websocket.DialOptions{ //nolint:bodyclose // Dial closes it.
		HTTPHeader: http.Header{"Origin": {"http://" + own}},
	})
	if err != nil {
		t.Fatal(err)
	}
	request := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "autodev/info", "params": {"padding": %q}}`, strings.Repeat("x", 1<<20))
	if err := conn.Write(t.Context(), websocket.MessageText, []byte(request)); err != nil {
		t.Fatal(err)
	}
	if _, frame, err := conn.Read(t.Context()); err != nil || !strings.Contains(string(frame), `"roots":["/project"]`) {
		t.Errorf("got %s, %v", frame, err)
	}
}
