// Package forgetest is a scripted stand-in for GitHub Enterprise on loopback, with real git repositories.
// Every request to its API, and every reply, is checked against GitHub's published description.
package forgetest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const (
	// Token is the login of User.
	Token = "scripted-forge-login"
	// User is whoever runs AutoDev.
	User = "me"
	// pageSize is small, so that every list of a few has several pages.
	pageSize = 2
)

// Server is the stand-in.
type Server struct {
	URL string
	t   testing.TB
	dir string
	// logs is another host, as GitHub's is.
	logs *httptest.Server

	mu     sync.Mutex
	calls  []Call
	faults map[string][]Fault
	repos  map[string]*repository
	jobs   []*job
	lastID int
}

// Call is one request that was answered.
type Call struct {
	Operation string
	Status    int
}

// Fault is the answer to one request, in place of the right one.
type Fault struct {
	Status int
	// Header holds names and values in turn.
	Header  []string
	Message string
	// Late has the request take effect first.
	Late bool
}

// Start runs one until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{t: t, dir: t.TempDir(), faults: map[string][]Fault{}, repos: map[string]*repository{}}
	mux := http.NewServeMux()
	for id, op := range published().Operations {
		mux.HandleFunc(strings.Replace(op.Route, " ", " /api/v3", 1), func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, id, op) })
	}
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("GitHub's description, as extracted, has no %s %s", r.Method, r.URL)
		http.NotFound(w, r)
	})
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: append(s.gitEnv(), "GIT_PROJECT_ROOT="+s.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER="+User)}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != Token {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	})
	site := httptest.NewServer(mux)
	s.URL, s.logs = site.URL, httptest.NewServer(http.HandlerFunc(s.serveLog))
	t.Cleanup(site.Close)
	t.Cleanup(s.logs.Close)
	return s
}

// Env holds the variables that log in.
func (s *Server) Env() []string {
	return []string{"GH_HOST=" + strings.TrimPrefix(s.URL, "http://"), "GH_TOKEN=" + Token}
}

// Fail queues faults for the next requests of an operation, such as "pulls/create".
func (s *Server) Fail(operation string, faults ...Fault) {
	defer s.lock()()
	s.faults[operation] = append(s.faults[operation], faults...)
}

// Calls lists the requests so far.
func (s *Server) Calls() []Call {
	defer s.lock()()
	return s.calls
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, id string, op operation) {
	defer s.lock()()
	var body object
	_ = json.NewDecoder(r.Body).Decode(&body) // Most have none.
	if err := published().checkRequest(op, r.URL.Query(), body); err != nil {
		s.t.Errorf("the request %s %s is not as GitHub describes it: %v", r.Method, r.URL, err)
	}
	var fault Fault
	if queued := s.faults[id]; len(queued) > 0 {
		fault, s.faults[id] = queued[0], queued[1:]
	} else if r.Header.Get("Authorization") != "Bearer "+Token {
		fault = Fault{Status: http.StatusUnauthorized, Message: "Bad credentials"}
	}
	status, value := 0, any(nil)
	if fault.Status == 0 || fault.Late {
		status, value = s.answer(id, request{r, w.Header(), body})
	}
	if fault.Status != 0 {
		status, value = fault.Status, object{"message": fault.Message}
	}
	for pair := range slices.Chunk(fault.Header, 2) {
		w.Header().Set(pair[0], pair[1])
	}
	encoded, err := published().reply(op, status, value)
	if err != nil {
		s.t.Errorf("the reply to %s is not as GitHub describes it: %v", id, err)
	}
	if tag := fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(string(encoded)+w.Header().Get("Link")))); status == http.StatusOK && r.Method == http.MethodGet {
		if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
			status, encoded = http.StatusNotModified, nil
		}
	}
	w.WriteHeader(status)
	_, _ = w.Write(encoded) // The client may have been killed.
	s.calls = append(s.calls, Call{id, status})
}

type request struct {
	*http.Request
	reply http.Header
	body  object
}

func (r request) number(name string) int {
	number, _ := strconv.Atoi(r.PathValue(name)) // Nothing has the number zero.
	return number
}

// page is the part of a list that a request asks for.
func (r request) page(all []object) []object {
	query := r.URL.Query()
	page, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1")) // It has been validated.
	if page*pageSize < len(all) {
		query.Set("page", strconv.Itoa(page+1))
		r.reply.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	return all[min((page-1)*pageSize, len(all)):min(page*pageSize, len(all))]
}

func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	defer s.lock()()
	if r.Header.Get("Authorization") != "" {
		s.t.Error("the token was sent to the host of the logs")
	}
	for _, j := range s.jobs {
		if r.URL.Path == fmt.Sprint("/", j.id) {
			for line := range strings.Lines(j.log + "\n##[error]Process completed with exit code 1.\nPost job cleanup.\n") {
				_, _ = fmt.Fprint(w, "2020-01-01T00:00:00.0000000Z ", line)
			}
		}
	}
}

func (s *Server) gitEnv() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "GIT_CONFIG_NOSYSTEM=1"}
}

// Dir is where a repository is, for a test to read or push to with no login.
func (s *Server) Dir(repo string) string { return filepath.Join(s.dir, repo+".git") }

func (s *Server) git(repo string, args ...string) (output string, ok bool) {
	cmd := exec.Command("git", append([]string{"--git-dir=" + s.Dir(repo)}, args...)...)
	cmd.Env = s.gitEnv()
	said, err := cmd.Output()
	return strings.TrimSpace(string(said)), err == nil
}

// Tip is a branch's commit, or "". Nothing packs these refs.
func (s *Server) Tip(repo, branch string) string {
	commit, _ := os.ReadFile(filepath.Join(s.Dir(repo), "refs", "heads", branch))
	return strings.TrimSpace(string(commit))
}
