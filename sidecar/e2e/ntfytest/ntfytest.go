// Package ntfytest runs the real ntfy that .ci/test installs, and plays the phone.
package ntfytest

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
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

	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/proc"
)

// Token is made up. Its user alone may use the test's server.
const Token = "tk_" + "3gd7d2yftt4b8ixyfe9mnmro88o76"

// Server lasts as long as its test.
type Server struct {
	// URL is the address that AutoDev is given, which can be cut off.
	URL string

	t testing.TB
	// direct is the phone's way to it.
	direct   string
	machine  *httptest.Server
	offline  atomic.Bool
	visitors atomic.Uint32
}

// Start has AutoDev reach the server at an IP address of this machine.
func Start(t testing.TB, ip string) *Server {
	t.Helper()
	root, err := sandbox.ProjectRoot()
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(root, ".cache", "ntfy", "bin", "ntfy")
	dir := t.TempDir()
	port, _, err := new(proc.Ports).Take()
	config := fmt.Sprintf(`{listen-http: "127.0.0.1:%d", cache-file: %q, auth-file: %q, auth-default-access: deny-all, keepalive-interval: 5s, behind-proxy: true, proxy-forwarded-header: X-Visitor,
		auth-users: ["me:$2a$10$YLiO8U21sX1uhZamTLJXHuxgVC0Z/GKISibrKCLohPgtG7yIxSk4C:user"], auth-access: ["me:autodev-*:rw"], auth-tokens: ["me:%s"]}`,
		port, filepath.Join(dir, "cache.db"), filepath.Join(dir, "auth.db"), Token)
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
	s := &Server{t: t, direct: fmt.Sprint("http://127.0.0.1:", port)}
	target, _ := url.Parse(s.direct)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	listener, err := net.Listen("tcp", ip+":0")
	if err != nil {
		t.Fatal(err)
	}
	s.machine = &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.offline.Load() {
			panic(http.ErrAbortHandler)
		}
		s.setVisitor(r)
		proxy.ServeHTTP(w, r)
	})}}
	s.machine.Start()
	s.URL = s.machine.URL
	t.Cleanup(func() {
		s.SetOffline(true)
		s.machine.Close()
	})
	for deadline := time.Now().Add(hang.Wait); ; time.Sleep(50 * time.Millisecond) {
		if response, err := http.Get(s.direct + "/v1/health"); err == nil {
			response.Body.Close()
			return s
		} else if time.Now().After(deadline) || !proc.Alive(child.Process) {
			t.Fatalf("ntfy did not start: %v\n%s", err, log)
		}
	}
}

// setVisitor has ntfy count a request as a new visitor's. It keeps one login for each visitor, so it
// sometimes refuses one of two requests that overlap. No rate limit is reached this way, either.
func (s *Server) setVisitor(r *http.Request) {
	n := s.visitors.Add(1)
	r.Header.Set("X-Visitor", fmt.Sprintf("127.1.%d.%d", n>>8&255, n&255))
}

// SetOffline cuts AutoDev off from the server, or lets it back. The phone stays online.
func (s *Server) SetOffline(offline bool) {
	if s.offline.Store(offline); offline {
		s.machine.CloseClientConnections()
	}
}

// Notification is one as a phone gets it.
type Notification struct {
	Title, Message string
	Sequence       string `json:"sequence_id"`
	Actions        []Button
}

// Button is an action of a notification.
type Button struct {
	Action, Label, Method, URL, Body string
	Headers                          map[string]string
}

// Labels are those of its buttons, as in "[Approve][Deny]".
func (n Notification) Labels() (labels string) {
	for _, b := range n.Actions {
		labels += "[" + b.Label + "]"
	}
	return labels
}

// Press makes exactly the request that a button describes, from a phone that is online.
func (s *Server) Press(b Button) string {
	s.t.Helper()
	request, err := http.NewRequest(b.Method, strings.Replace(b.URL, s.URL, s.direct, 1), strings.NewReader(b.Body))
	if err != nil || b.Action != "http" || !strings.HasPrefix(b.URL, s.URL+"/") {
		s.t.Fatalf("the button is %+v: %v", b, err)
	}
	for name, value := range b.Headers {
		request.Header.Set(name, value)
	}
	s.setVisitor(request)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		s.t.Fatalf("ntfy answered %s", body)
	}
	return string(body)
}

// Received is all that the phone has got, oldest first.
func (s *Server) Received(topic string) (all []Notification) {
	s.t.Helper()
	poll := Button{Action: "http", Method: http.MethodGet, URL: s.URL + "/" + topic + "/json?poll=1", Headers: map[string]string{"Authorization": "Bearer " + Token}}
	for line := range strings.Lines(s.Press(poll)) {
		all = append(all, Notification{})
		if err := json.Unmarshal([]byte(line), &all[len(all)-1]); err != nil {
			s.t.Fatal(err)
		}
	}
	return all
}

// Await returns the first notification whose title and text have this in them.
func (s *Server) Await(topic, text string) Notification {
	s.t.Helper()
	for deadline := time.Now().Add(hang.Wait); ; time.Sleep(100 * time.Millisecond) {
		all := s.Received(topic)
		if i := slices.IndexFunc(all, func(n Notification) bool { return strings.Contains(n.Title+"\n"+n.Message, text) }); i >= 0 {
			return all[i]
		} else if time.Now().After(deadline) {
			s.t.Fatalf("the phone never got %q, only %+v", text, all)
		}
	}
}
