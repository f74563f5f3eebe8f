// Package etcdtest runs the real etcd that .ci/test installs, for tests.
package etcdtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
)

// Options may be zero, for plain HTTP on a free port of loopback.
type Options struct {
	// Address is the IP address and port that clients reach.
	Address string
	// TLS serves mutual TLS, with new certificates; AnyClient then asks clients for none.
	TLS, AnyClient bool
	// Wrap comes before each command, to run it in a network namespace, say.
	Wrap []string
}

// Server is one etcd, which ends with its test.
type Server struct {
	// Settings is "board" in a client's settings.json.
	Settings protocol.BoardSettings

	t     testing.TB
	wrap  []string
	flags []string
	child *proc.Child
}

// Start returns once etcd serves. Under -short it skips the test.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	if testing.Short() {
		t.Skip("needs etcd")
	}
	var ports proc.Ports
	freeAddress := func() string {
		port, _, err := ports.Take()
		must(t, err)
		return fmt.Sprint("127.0.0.1:", port)
	}
	s, dir := &Server{t: t, wrap: options.Wrap}, t.TempDir()
	address, peer, scheme := cmp.Or(options.Address, freeAddress()), "http://"+freeAddress(), "http://"
	if options.TLS {
		host, _, err := net.SplitHostPort(address)
		must(t, err)
		scheme, s.Settings = "https://", Certificates(t, host)
		s.flags = []string{"--cert-file=" + s.Settings.Cert, "--key-file=" + s.Settings.Key}
		if !options.AnyClient {
			s.flags = append(s.flags, "--client-cert-auth", "--trusted-ca-file="+s.Settings.CA)
		}
	}
	s.Settings.Endpoints = []string{scheme + address}
	s.flags = append(s.flags,
		"--data-dir="+filepath.Join(dir, "data"), "--logger=zap", "--heartbeat-interval=20", "--election-timeout=200",
		"--listen-client-urls="+scheme+address, "--advertise-client-urls="+scheme+address,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	t.Cleanup(s.Stop)
	s.Restart()
	return s
}

// Stop kills etcd, as a crash would.
func (s *Server) Stop() {
	if s.child == nil {
		return
	}
	if process, err := os.FindProcess(s.child.Process.PID); err == nil && proc.Alive(s.child.Process) {
		_ = process.Kill()
	}
	s.child.Close()
	s.child = nil
}

// Restart stops etcd if it runs, and starts it on the same data and address.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	s.child = s.start("etcd", s.flags...)
	serving, ended, log := make(chan struct{}), make(chan struct{}), proc.NewTail(4<<10)
	announce := sync.OnceFunc(func() { close(serving) })
	go func(child *proc.Child) {
		defer close(ended)
		_ = proc.Lines(child.Stdout, 4<<10, func(line []byte, _ bool) {
			_, _ = fmt.Fprintf(log, "%s\n", line)
			if strings.Contains(string(line), "serving client traffic") {
				announce()
			}
		})
	}(s.child)
	select {
	case <-serving:
	case <-ended:
		s.t.Fatalf("etcd did not start:\n%s", log)
	}
}

// Compact drops all of etcd's history.
func (s *Server) Compact() {
	s.t.Helper()
	// A write first, as etcd refuses to compact the same revision twice.
	var answer struct{ Header struct{ Revision int64 } }
	must(s.t, json.Unmarshal(s.Control("put", "compacted", "", "--write-out=json"), &answer))
	s.Control("compact", "--physical", fmt.Sprint(answer.Header.Revision))
}

// Control runs etcdctl; Control("get", "", "--prefix") gives all that etcd holds.
func (s *Server) Control(args ...string) []byte {
	s.t.Helper()
	flags := []string{"--endpoints=" + s.Settings.Endpoints[0], "--command-timeout=1m", "--dial-timeout=1m"}
	if s.Settings.CA != "" {
		flags = append(flags, "--cacert="+s.Settings.CA, "--cert="+s.Settings.Cert, "--key="+s.Settings.Key)
	}
	child := s.start("etcdctl", append(flags, args...)...)
	defer child.Close()
	output, err := io.ReadAll(child.Stdout)
	if err != nil || child.ExitCode() != 0 {
		s.t.Fatalf("etcdctl %q: %v\n%s", args, err, output)
	}
	return output
}

// Program is the path of etcd or etcdctl.
func (s *Server) Program(name string) string {
	s.t.Helper()
	dir, err := os.Getwd()
	must(s.t, err)
	root := dir[:strings.LastIndex(dir, "sidecar")]
	path := filepath.Join(root, ".cache", "etcd", "bin", name)
	if _, err := os.Stat(path); err != nil {
		s.t.Fatalf("%v; .ci/test installs it", err)
	}
	return path
}

func (s *Server) start(program string, args ...string) *proc.Child {
	s.t.Helper()
	env := []string{"PATH=" + os.Getenv("PATH"), "ETCD_UNSUPPORTED_ARCH=" + runtime.GOARCH}
	child, err := proc.Start(proc.Spec{Argv: slices.Concat(s.wrap, []string{s.Program(program)}, args), Env: env, MergeOutput: true})
	must(s.t, err)
	return child
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
