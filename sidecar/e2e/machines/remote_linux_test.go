package machines

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// remoteToken is in each clone's address of the remote, which refuses a request without it.
const remoteToken = "dummy-secret-of-the-remote"

// remote is a bare repository, served over the tests' network.
type remote struct {
	t        testing.TB
	dir, url string
	// delay, if set, is given each request's body, and chooses when git serves it.
	delay atomic.Pointer[func(body []byte, serve func())]
}

func newRemote(t testing.TB, address string) *remote {
	program, err := exec.LookPath("git")
	must(t, err)
	listener, err := net.Listen("tcp", address+":0")
	must(t, err)
	r := &remote{t: t, dir: filepath.Join(t.TempDir(), "shop.git"), url: "http://test:" + remoteToken + "@" + listener.Addr().String() + "/shop.git"}
	r.git("init", "--quiet", "--bare", "--initial-branch=main", r.dir)
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{
		"GIT_PROJECT_ROOT=" + filepath.Dir(r.dir), "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1", "REMOTE_USER=test",
	}}
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, password, _ := request.BasicAuth(); password != remoteToken {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		body, _ := io.ReadAll(request.Body) // git refuses one that is cut short
		request.Body, request.ContentLength, request.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		serve := func() { backend.ServeHTTP(w, request) }
		if delay := r.delay.Load(); delay != nil {
			(*delay)(body, serve)
		} else {
			serve()
		}
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return r
}

func (r *remote) git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Env = []string{"GIT_DIR=" + r.dir, "GIT_CONFIG_NOSYSTEM=1"}
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %q at the remote: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}
