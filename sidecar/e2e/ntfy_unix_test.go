//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"autodev/sidecar/internal/proc"
)

// ntfyToken is made up. Its user alone may use the test's server.
const ntfyToken = "tk_" + "3gd7d2yftt4b8ixyfe9mnmro88o76"

// ntfyServer is the real one, which .ci/test installs, on loopback.
type ntfyServer struct {
	*testing.T
	// direct is the phone's way to it, and machine the address that AutoDev is given, which can be cut off.
	direct  string
	machine *httptest.Server
	offline atomic.Bool
}

func startNtfy(t *testing.T) *ntfyServer {
	t.Helper()
	program, _ := filepath.Abs("../../.cache/ntfy/bin/ntfy")
	dir := t.TempDir()
	port, _, err := new(proc.Ports).Take()
	config := fmt.Sprintf(`{listen-http: "127.0.0.1:%d", cache-file: %q, auth-file: %q, auth-default-access: deny-all, visitor-request-limit-exempt-hosts: 127.0.0.1,
		auth-users: ["me:$2a$10$YLiO8U21sX1uhZamTLJXHuxgVC0Z/GKISibrKCLohPgtG7yIxSk4C:user"], auth-access: ["me:autodev-*:rw"], auth-tokens: ["me:%s"]}`,
		port, filepath.Join(dir, "cache.db"), filepath.Join(dir, "auth.db"), ntfyToken)
	if err != nil || os.WriteFile(filepath.Join(dir, "server.yml"), []byte(config), 0o600) != nil {
		t.Fatal("cannot configure ntfy:", err)
	}
	child, err := proc.Start(proc.Spec{Argv: []string{program, "serve", "--config", filepath.Join(dir, "server.yml")}, Env: []string{"HOME=" + dir}, MergeOutput: true})
	if err != nil {
		t.Fatalf("%v; .ci/test installs ntfy", err)
	}
	t.Cleanup(child.Close)
	log := proc.NewTail(4 << 10)
	go io.Copy(log, child.Stdout) //nolint:errcheck // It ends with the server.
	s := &ntfyServer{T: t, direct: fmt.Sprint("http://127.0.0.1:", port)}
	target, _ := url.Parse(s.direct)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	s.machine = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.offline.Load() {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		s.setOffline(true)
		s.machine.Close()
	})
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		if response, err := http.Get(s.direct + "/v1/health"); err == nil {
			response.Body.Close()
			return s
		} else if time.Now().After(deadline) || !proc.Alive(child.Process) {
			t.Fatalf("ntfy did not start: %v\n%s", err, log)
		}
	}
}

func (s *ntfyServer) setOffline(offline bool) {
	if s.offline.Store(offline); offline {
		s.machine.CloseClientConnections()
	}
}

// notification is one as a phone gets it.
type notification struct {
	Title, Message string
	Sequence       string `json:"sequence_id"`
	Actions        []button
}

type button struct {
	Action, Label, Method, URL, Body string
	Headers                          map[string]string
}

func (n notification) labels() (labels string) {
	for _, b := range n.Actions {
		labels += "[" + b.Label + "]"
	}
	return labels
}

// press makes exactly the request that a button describes, from a phone that is online.
func (s *ntfyServer) press(b button) string {
	s.Helper()
	request, err := http.NewRequest(b.Method, strings.Replace(b.URL, s.machine.URL, s.direct, 1), strings.NewReader(b.Body))
	if err != nil || b.Action != "http" || !strings.HasPrefix(b.URL, s.machine.URL+"/") {
		s.Fatalf("the button is %+v: %v", b, err)
	}
	for name, value := range b.Headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		s.Fatalf("ntfy answered %s", body)
	}
	return string(body)
}

func (s *ntfyServer) received(topic string) (all []notification) {
	s.Helper()
	poll := button{Action: "http", Method: http.MethodGet, URL: s.machine.URL + "/" + topic + "/json?poll=1", Headers: map[string]string{"Authorization": "Bearer " + ntfyToken}}
	for line := range strings.Lines(s.press(poll)) {
		all = append(all, notification{})
		if err := json.Unmarshal([]byte(line), &all[len(all)-1]); err != nil {
			s.Fatal(err)
		}
	}
	return all
}

// await returns the first notification whose title and text have this in them.
func (s *ntfyServer) await(topic, text string) notification {
	s.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		all := s.received(topic)
		if i := slices.IndexFunc(all, func(n notification) bool { return strings.Contains(n.Title+"\n"+n.Message, text) }); i >= 0 {
			return all[i]
		} else if time.Now().After(deadline) {
			s.Fatalf("the phone never got %q, only %+v", text, all)
		}
	}
}
