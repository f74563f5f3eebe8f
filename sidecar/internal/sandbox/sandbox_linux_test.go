package sandbox

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
)

func TestMain(m *testing.M) {
	RunIfInside()
	// The tests confine this binary as a client and a server, so that they need no other program.
	switch address := os.Args[len(os.Args)-1]; os.Getenv("ACT") {
	case "dial":
		network := "tcp"
		if filepath.IsAbs(address) {
			network = "unix"
		}
		_, err := net.Dial(network, address)
		fmt.Println(err == nil)
	case "get":
		response, err := http.Get(address)
		if err != nil {
			fmt.Println(err)
			return
		}
		defer response.Body.Close()
		_, _ = io.Copy(os.Stdout, response.Body)
	case "serve":
		listener, _ := net.Listen("tcp", address)
		fmt.Println("listening")
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "from inside") }))
	default:
		m.Run()
	}
}

type scene struct {
	*testing.T
	mechanism     Mechanism
	home, project string
	policy        Policy
	env           []string
}

func newScene(t *testing.T, find func() (Mechanism, error)) *scene {
	t.Helper()
	mechanism, err := find()
	if err != nil {
		t.Fatalf("%v; `.ci/install bubblewrap` installs what the tests need", err)
	}
	self, _ := os.Executable()
	s := &scene{T: t, mechanism: mechanism, home: t.TempDir()}
	s.project = filepath.Join(s.home, "project")
	s.env = []string{"HOME=" + s.home, "PATH=/usr/bin:/bin", "SELF=" + self, "GORACE=atexit_sleep_ms=0"}
	s.policy = Policy{Sandbox: protocol.Sandbox{Write: []string{s.project}}, Temp: t.TempDir()}.With(Credentials(s.env))
	s.write("project/file", "")
	return s
}

func (s *scene) write(name, text string) {
	s.Helper()
	path := filepath.Join(s.home, name)
	if _ = os.MkdirAll(filepath.Dir(path), 0o700); os.WriteFile(path, []byte(text), 0o600) != nil {
		s.Fatal("cannot write", path)
	}
}

func (s *scene) start(script string) *proc.Child {
	s.Helper()
	spec, err := s.mechanism.apply(proc.Spec{Argv: proc.Shell(script), Dir: s.project, Env: s.env}, s.policy)
	if err != nil {
		s.Fatal(err)
	}
	child, err := proc.Start(spec)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(child.Close)
	return child
}

// want runs each script, and compares what it prints.
func (s *scene) want(outputs map[string]string) {
	s.Helper()
	for script, want := range outputs {
		child := s.start(script)
		if got, _ := io.ReadAll(child.Stdout); strings.TrimSpace(string(got)) != want {
			s.Errorf("%s\nprinted %q, want %q\n%s", script, got, want, child.StderrTail())
		}
	}
}

func TestFilesAreWrittenAndReadOnlyAsThePolicySays(t *testing.T) {
	s := newScene(t, bubblewrap)
	for _, name := range []string{".ssh/id_ed25519", ".netrc", ".npmrc", ".aws/config", "notes", "project/git/deep/config"} {
		s.write(name, "as it was")
	}
	if err := os.Symlink(s.home, filepath.Join(s.project, "link")); err != nil {
		t.Fatal(err)
	}
	s.policy.Write = append(s.policy.Write, filepath.Join(s.project, "link"))
	s.policy.Read = []string{filepath.Join(s.home, ".aws/config")}
	s.policy.Protect = []string{filepath.Join(s.project, "git/deep/config"), filepath.Join(s.project, "git/hooks")}
	s.policy.Replace = map[string][]byte{filepath.Join(s.home, ".npmrc"): []byte("no token")}
	s.want(map[string]string{
		"echo new >file; cat file":                                                  "new",
		"echo new >/tmp/file; cat $TMPDIR/file":                                     "new",
		"echo new >~/notes; echo new >link/notes; cat ~/notes":                      "as it was",
		"cat ~/.ssh/id_ed25519 ~/.netrc ~/.npmrc":                                   "no token",
		"cat ~/.aws/config":                                                         "as it was",
		"echo new >git/deep/config; rm git/deep/config; cat git/deep/config":        "as it was",
		"mv git/deep git/other; mv git other; mkdir git/hooks; cat git/deep/config": "as it was",
	})
	if _, err := os.Stat(filepath.Join(s.project, "git/hooks")); err == nil {
		t.Error("a protected path that was missing is still there")
	}
}

func TestOnlyWhatIsAllowedCanBeReached(t *testing.T) {
	s := newScene(t, bubblewrap)
	serve := func() *url.URL {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "reached ", r.Host) }))
		t.Cleanup(server.Close)
		address, _ := url.Parse(server.URL)
		return address
	}
	allowed, other, usersProxy := serve(), serve(), serve()
	for _, name := range []string{"agent.sock", "allowed.sock"} {
		listener, err := net.Listen("unix", filepath.Join(s.home, name))
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
	}
	refused := make(chan string, 1)
	s.env = append(s.env, "http_proxy="+usersProxy.String())
	s.policy.Hosts, s.policy.Sockets = []string{"*.example.test"}, []string{filepath.Join(s.home, "allowed.sock")}
	s.policy.Refused = func(host string) { refused <- host }
	s.policy.AllowURL(allowed.String())
	s.want(map[string]string{
		"ACT=get $SELF " + allowed.String():                     "reached " + allowed.Host,
		"ACT=dial $SELF " + other.Host:                          "false",
		"ACT=get $SELF http://api.example.test/":                "reached api.example.test",
		"ACT=get $SELF http://notexample.test/ | cut -d' ' -f2": "sandbox",
		"ACT=dial $SELF ~/agent.sock":                           "false",
		"ACT=dial $SELF ~/allowed.sock":                         "true",
	})
	if host := <-refused; host != "notexample.test" {
		t.Errorf("told of %s", host)
	}
}

func TestTheMachineReachesAServedPort(t *testing.T) {
	s := newScene(t, bubblewrap)
	port, _, err := new(proc.Ports).Take()
	if err != nil {
		t.Fatal(err)
	}
	s.policy.Serve = []int{port}
	address := fmt.Sprint("127.0.0.1:", port)
	if line, _ := bufio.NewReader(s.start("ACT=serve $SELF " + address).Stdout).ReadString('\n'); line != "listening\n" {
		t.Fatalf("got %q", line)
	}
	response, err := http.Get("http://" + address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != "from inside" {
		t.Errorf("got %q", body)
	}
}

func TestSecretsAndOtherProcessesAreOutOfReach(t *testing.T) {
	s := newScene(t, bubblewrap)
	s.env = append(s.env, "NPM_TOKEN=a", "DATABASE_URL=postgres://me:b@db", "SSH_AUTH_SOCK=c", "OWN_API_KEY=kept", "KEYBOARD=plain")
	s.policy.Env = []string{"OWN_*"}
	s.want(map[string]string{
		"echo $NPM_TOKEN $DATABASE_URL $SSH_AUTH_SOCK $OWN_API_KEY $KEYBOARD": "kept plain",
		fmt.Sprint("kill -0 ", os.Getpid(), " || echo refused"):               "refused",
	})
}

func TestAProcessIsAskedBeforeItIsKilled(t *testing.T) {
	child := newScene(t, bubblewrap).start("trap 'echo saved; exit 7' TERM; echo ready; while :; do sleep 1 & wait; done")
	lines := bufio.NewScanner(child.Stdout)
	lines.Scan()
	go child.End()
	if lines.Scan(); lines.Text() != "saved" {
		t.Errorf("got %q", lines.Text())
	}
	if <-child.Done(); child.ExitCode() != 7 {
		t.Errorf("it exited with %d", child.ExitCode())
	}
}
