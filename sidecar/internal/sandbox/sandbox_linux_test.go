package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox/bridge"
)

func TestMain(m *testing.M) {
	// The tests confine this binary as a client and a server, so that they need no other program.
	switch address := os.Args[len(os.Args)-1]; os.Getenv("ACT") {
	case "dial":
		network := "tcp"
		if filepath.IsAbs(address) || address[0] == '@' {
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
	case "talk":
		listener, _ := net.Listen(os.Args[1], address)
		_, err := net.Dial(os.Args[1], listener.Addr().String())
		fmt.Println(err == nil)
	case "udp":
		conn, _ := net.Dial("udp", address)
		_, _ = conn.Write([]byte("sent"))
	case "own":
		own(address)
	case "serve":
		listener, _ := net.Listen("tcp", address)
		fmt.Println("listening")
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "from inside") }))
	default:
		m.Run()
	}
}

// own starts a process as a daemon does, and waits to be killed.
func own(home string) {
	project := filepath.Join(home, "project")
	child, err := Start(proc.Spec{Argv: proc.Shell("touch planted; echo ready; sleep 600"), Dir: project}, &Policy{
		Sandbox: protocol.Sandbox{Write: []string{project}}, Protect: []string{filepath.Join(project, "planted")}, Temp: filepath.Join(home, "records"),
	})
	if err != nil {
		panic(err)
	}
	_, _ = io.Copy(os.Stdout, child.Stdout)
}

var newestABI, _ = ll.LandlockGetABIVersion()

type scene struct {
	*testing.T
	mechanism Mechanism
	// abi is Landlock's, or 0 under bubblewrap.
	abi           int
	home, project string
	policy        Policy
	env           []string
}

// underEach runs a test under bubblewrap, and under Landlock as Ubuntu 24.04 has it and at any other versions.
func underEach(t *testing.T, test func(*scene), abis ...int) {
	wrap, err := detect("bubblewrap")
	_, landlockErr := detect("landlock")
	if err := errors.Join(err, landlockErr); err != nil {
		t.Fatalf("%v; the tests need Linux 6.7, and what `.ci/install bubblewrap` installs", err)
	}
	all := map[int]Mechanism{0: wrap}
	for _, abi := range append(abis, abiPorts) {
		all[abi] = landlockAt(abi)
	}
	for abi, mechanism := range all {
		t.Run(cmp.Or(mechanism.Name, fmt.Sprint("landlock", abi)), func(t *testing.T) {
			self, _ := os.Executable()
			s := &scene{T: t, mechanism: mechanism, abi: abi, home: shortDir(t)}
			s.project = filepath.Join(s.home, "project")
			s.env = []string{"HOME=" + s.home, "PATH=/usr/bin:/bin", "SELF=" + self, "GORACE=atexit_sleep_ms=0"}
			s.policy = Policy{Sandbox: protocol.Sandbox{Write: []string{s.project}}, Temp: filepath.Join(s.home, "records")}.With(Credentials(s.env))
			s.write("project/file", "")
			test(s)
		})
	}
}

// shortDir leaves room for a socket's name.
func shortDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/tmp", "scene-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = journal.RemoveAll(dir) })
	return dir
}

// ifGap is what a script prints if the mechanism owns to a gap in these words, and else what it prints when stopped.
func (s *scene) ifGap(words, open, closed string) string {
	if strings.Contains(strings.Join(s.mechanism.Gaps, " "), words) {
		return open
	}
	return closed
}

func (s *scene) listen(network, address string) net.Listener {
	s.Helper()
	listener, err := net.Listen(network, address)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = listener.Close() })
	return listener
}

func (s *scene) link(target, name string) {
	s.Helper()
	if err := os.Symlink(target, filepath.Join(s.home, name)); err != nil {
		s.Fatal(err)
	}
}

func (s *scene) wantNone(pattern string) {
	s.Helper()
	if found, _ := filepath.Glob(filepath.Join(s.home, pattern)); found != nil {
		s.Error("left behind:", found)
	}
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
	child, err := s.mechanism.start(proc.Spec{Argv: proc.Shell(script), Dir: s.project, Env: s.env}, s.policy)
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
	underEach(t, func(s *scene) {
		for _, name := range []string{".ssh/id_ed25519", ".netrc", ".npmrc", "dotfiles/aws", ".aws/credentials", "notes", "project/git/deep/config", "project/secret"} {
			s.write(name, "as it was")
		}
		s.link(s.home, "project/link")
		s.link("../dotfiles/aws", ".aws/config")
		s.policy.Write = append(s.policy.Write, filepath.Join(s.project, "link"))
		s.policy.Read = []string{filepath.Join(s.home, ".aws/config")}
		s.policy.Hide = append(s.policy.Hide, filepath.Join(s.project, "secret"))
		s.policy.Protect = []string{filepath.Join(s.project, "git/deep/config")}
		s.policy.Replace = map[string][]byte{filepath.Join(s.home, ".npmrc"): []byte("no token")}
		const inside = "Nothing inside a folder that agents may write"
		s.want(map[string]string{
			"mkdir a; echo new >$TMPDIR/file; mv $TMPDIR/file a; ln a/file b; cat b 2>/dev/null":         "new",
			"echo new >~/notes; echo new >link/notes; truncate -s 0 ~/notes; rm -f ~/notes; cat ~/notes": "as it was",
			"ln ~/.netrc key; cat key ~/.ssh/id_ed25519 ~/.netrc ~/.npmrc ~/.aws/*":                      s.ifGap(inside, "", "no token") + "as it was",
			"ls ~/.ssh":                            s.ifGap("list hidden folders", "id_ed25519", ""),
			"chmod 400 ~/dotfiles/aws && echo yes": s.ifGap("change the mode", "yes", ""),
			"cat secret":                           s.ifGap(inside, "as it was", ""),
			"echo new >git/deep/config; mv git/deep git/other; mv git other; cat */*/config; test -d git || echo moved": s.ifGap(inside, "new\nmoved", "as it was"),
		})
	})
}

func TestWhatALaunchLeavesIsClearedAndNothingOfTheUsersIsLost(t *testing.T) {
	underEach(t, func(s *scene) {
		s.write("elsewhere/settings", "the user's")
		s.write("temp/keep", "")
		s.write("project/hooks/notes", "")
		s.env = append(s.env, "TMPDIR="+filepath.Join(s.home, "temp"))
		for _, name := range []string{"hooks", "commondir", "cli/settings"} {
			s.policy.Protect = append(s.policy.Protect, filepath.Join(s.project, name))
		}
		s.want(map[string]string{"mkdir -p $TMPDIR/a/b; chmod 500 $TMPDIR/a; cp /bin/sh hooks/pre-commit; echo mine >commondir; ln -s ~/elsewhere cli": ""})
		for _, pattern := range []string{"temp/autodev*", "records/launch*", "project/hooks/pre*", "project/c*"} {
			s.wantNone(pattern)
		}
		s.want(map[string]string{"cat ~/records/commondir.set-aside-* ~/elsewhere/settings; ls hooks": "mine\nthe user'snotes"})
	})
}

func TestAKilledOwnersProcessesEndAndItsLaunchIsCleared(t *testing.T) {
	underEach(t, func(s *scene) {
		name := map[bool]string{true: "bubblewrap", false: "landlock"}[s.abi == 0]
		owner, err := proc.Start(proc.Spec{Argv: []string{proc.Getenv(s.env, "SELF"), s.home}, Env: append(s.env, "ACT=own", protocol.EnvSandbox+"="+name, "TMPDIR="+s.home)})
		if err != nil {
			s.Fatal(err)
		}
		defer owner.Close()
		if line, _ := bufio.NewReader(owner.Stdout).ReadString('\n'); line != "ready\n" {
			s.Fatal(line, owner.StderrTail())
		}
		if Recover(s.policy.Temp); os.Chmod(filepath.Join(s.project, "planted"), 0o600) != nil {
			s.Error("a live launch was cleared")
		}
		_ = syscall.Kill(owner.Process.PID, syscall.SIGKILL)
		<-owner.Done()
		s.awaitNoProcess()
		Recover(s.policy.Temp)
		for _, pattern := range []string{"autodev-*", "records/launch*", "project/planted"} {
			s.wantNone(pattern)
		}
	})
}

func (s *scene) awaitNoProcess() {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), hang.Test)
	defer cancel()
	left, _ := proc.Marked("HOME", s.home)
	for _, found := range left {
		if proc.Await(ctx, found.Process) != nil {
			s.Error("still running:", found.Command)
			proc.EndTree(found.Process)
		}
	}
}

func TestOnlyWhatIsAllowedCanBeReached(t *testing.T) {
	underEach(t, func(s *scene) {
		serve := func() *url.URL {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "reached ", r.Host) }))
			s.Cleanup(server.Close)
			address, _ := url.Parse(server.URL)
			return address
		}
		allowed, other, usersProxy := serve(), serve(), serve()
		for _, address := range []string{s.home + "/agent.sock", s.home + "/allowed.sock", "@" + s.home} {
			s.listen("unix", address)
		}
		refused := make(chan string, 1)
		s.env = append(s.env, "http_proxy="+usersProxy.String())
		s.policy.Hosts, s.policy.Sockets = []string{"*.example.test"}, []string{filepath.Join(s.home, "allowed.sock")}
		s.policy.Refused = func(host string) { refused <- host }
		s.policy.AllowURL(allowed.String())
		s.want(map[string]string{
			"ACT=get $SELF " + allowed.String() + "; ACT=dial $SELF " + other.Host:                          "reached " + allowed.Host + "false",
			"ACT=get $SELF http://api.example.test/; ACT=get $SELF http://notexample.test/ | cut -d' ' -f2": "reached api.example.testsandbox",
			"ACT=dial $SELF ~/agent.sock": s.ifGap("Unix sockets by their paths", "true", "false"),
			"ACT=dial $SELF @$HOME":       s.ifGap("abstract sockets", "true", "false"),
			"ACT=dial $SELF ~/allowed.sock; export ACT=talk; $SELF tcp 127.0.0.1:0; $SELF unix $TMPDIR/own": "true\ntrue\ntrue",
		})
		if host := <-refused; host != "notexample.test" {
			s.Errorf("told of %s", host)
		}
	}, newestABI)
}

func TestOnlyBubblewrapHidesLaterServersAndUDP(t *testing.T) {
	underEach(t, func(s *scene) {
		udp, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err != nil {
			s.Fatal(err)
		}
		defer udp.Close()
		child := s.start("read later; ACT=dial $SELF $later; ACT=dial $SELF ~/later.sock; ACT=udp $SELF " + udp.LocalAddr().String())
		s.listen("unix", s.home+"/later.sock")
		fmt.Fprintln(child.Stdin, s.listen("tcp", "127.0.0.1:0").Addr())
		got, _ := io.ReadAll(child.Stdout)
		last, _ := net.Dial("udp", udp.LocalAddr().String())
		defer last.Close()
		_, _ = last.Write([]byte("none"))
		first := make([]byte, 4)
		_, _, _ = udp.ReadFrom(first)
		want := s.ifGap("when the turn began are closed", "true\n", "false\n") +
			s.ifGap("A socket or a credential that appears", "true\n", s.ifGap("by their paths", "true\n", "false\n")) + s.ifGap("by UDP", "sent", "none")
		if got := string(got) + string(first); got != want {
			s.Errorf("got %q, want %q", got, want)
		}
	}, newestABI)
}

func TestTheMachineReachesAServedPort(t *testing.T) {
	underEach(t, func(s *scene) {
		port, _, err := new(proc.Ports).Take()
		if err != nil {
			s.Fatal(err)
		}
		s.policy.Serve = []int{port}
		address := fmt.Sprint("127.0.0.1:", port)
		if line, _ := bufio.NewReader(s.start("ACT=serve $SELF " + address).Stdout).ReadString('\n'); line != "listening\n" {
			s.Fatalf("got %q", line)
		}
		response, err := http.Get("http://" + address)
		if err != nil {
			s.Fatal(err)
		}
		defer response.Body.Close()
		if body, _ := io.ReadAll(response.Body); string(body) != "from inside" {
			s.Errorf("got %q", body)
		}
	})
}

func TestTheBridgeWaitsForNoLibraryAndItsProgramCannotAskForSockets(t *testing.T) {
	underEach(t, func(s *scene) { s.want(map[string]string{"{ true >&3; } 2>/dev/null || echo closed": "closed"}) })

	self, _ := os.Executable()
	trace := exec.Command(self, bridge.Command, "/bin/true")
	trace.Env = []string{"GODEBUG=inittrace=1"}
	said, _ := trace.CombinedOutput() // With no owner, it fails.
	if !strings.Contains(string(said), "init os @") || strings.Contains(string(said), "init reflect @") {
		t.Errorf("before the bridge came:\n%s", said)
	}
}

func TestAFileThatWasLeftOpenForAutoDevIsNotPassedOn(t *testing.T) {
	underEach(t, func(s *scene) {
		s.write(".ssh/key", "secret")
		file, err := syscall.Open(s.home+"/.ssh/key", syscall.O_RDONLY, 0)
		if err != nil {
			s.Fatal(err)
		}
		defer syscall.Close(file)
		s.want(map[string]string{fmt.Sprintf("[ -e /proc/self/fd/%d ] || echo closed", file): "closed"})
	})
}

func TestSecretsAndOtherProcessesAreOutOfReach(t *testing.T) {
	underEach(t, func(s *scene) {
		s.env = append(s.env, "NPM_TOKEN=a", "DATABASE_URL=postgres://me:b@db", "SSH_AUTH_SOCK=c", "OWN_API_KEY=kept", "KEYBOARD=plain")
		s.policy.Env = []string{"OWN_*"}
		s.want(map[string]string{
			"echo $NPM_TOKEN $DATABASE_URL $SSH_AUTH_SOCK $OWN_API_KEY $KEYBOARD; (setsid sleep 600 &)": "kept plain",
			fmt.Sprintf("cat /proc/%d/environ; kill -0 %[1]d || echo refused", os.Getpid()):             s.ifGap("signal your other processes", "", "refused"),
		})
		s.awaitNoProcess()
	}, newestABI)
}

func TestAProcessIsAskedBeforeItIsKilled(t *testing.T) {
	underEach(t, func(s *scene) {
		child := s.start("trap 'echo saved; exit 7' TERM; echo ready; while :; do sleep 1 & wait; done")
		lines := bufio.NewScanner(child.Stdout)
		lines.Scan()
		go child.End()
		if lines.Scan(); lines.Text() != "saved" {
			s.Errorf("got %q", lines.Text())
		}
		if <-child.Done(); child.ExitCode() != 7 {
			s.Errorf("it exited with %d", child.ExitCode())
		}
	})
}

func TestAProgramIsFoundThroughLinksInACoveredFolder(t *testing.T) {
	underEach(t, func(s *scene) {
		// As a version manager's is in /run/user.
		bin := filepath.Join(shortDir(s.T), "bin")
		s.write("tools/tool", "echo found")
		if err := errors.Join(os.Symlink(s.home+"/tools", bin), os.Chmod(s.home+"/tools/tool", 0o700)); err != nil {
			s.Fatal(err)
		}
		s.env = append(s.env, "PATH=/usr/bin:/bin:"+bin)
		s.want(map[string]string{"tool": "found"})
	})
}

func TestASocketThatGoesDuringTheLaunchDoesNotFailIt(t *testing.T) {
	underEach(t, func(s *scene) {
		confine, going := s.mechanism.confine, 0
		s.mechanism.confine = func(l *launch) error {
			if going--; going >= 0 {
				defer s.listen("unix", s.home+"/brief.sock").Close()
			}
			return confine(l)
		}
		going = startAttempts + 1
		s.want(map[string]string{"echo ran": "ran"})

		going = startAttempts + 1
		var ran int
		err := s.mechanism.run(proc.Spec{Argv: proc.Shell("echo ran; exit 1"), Dir: s.project, Env: s.env}, s.policy, func(spec proc.Spec) error {
			answer, err := proc.Query(s.Context(), spec)
			ran += strings.Count(string(answer.Stdout), "ran")
			return err
		})
		if err != nil || ran != 1 {
			s.Errorf("it ran %d times, with the error %v", ran, err)
		}
	})
}

func TestAnUnknownMechanismIsNeverTakenForAnother(t *testing.T) {
	if found, err := detect("of"); !errors.Is(err, ErrUnavailable) || found.Fix != "unset AUTODEV_SANDBOX" {
		t.Errorf("got %+v, %v", found, err)
	}
}
