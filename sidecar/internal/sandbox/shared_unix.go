//go:build unix

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"autodev/sidecar/internal/proc"
)

// Landlock and Seatbelt leave a process among the machine's own ports, files and
// processes. This file has what both do about that.

// shareNetwork puts the proxy on a real port. It returns the ports that the process
// must be kept from: those of the user's servers. Any other may become its own.
func (l *launch) shareNetwork() (closed []int, err error) {
	listener, err := l.listen(0)
	if err != nil {
		return nil, err
	}
	port := listener.Addr().(*net.TCPAddr).Port
	l.proxy.serve(listener)
	l.useProxy(port)
	open := slices.Concat(l.Ports, l.Serve, []int{port})
	closed, err = listeningPorts()
	slices.Sort(closed)
	return slices.DeleteFunc(slices.Compact(closed), func(port int) bool { return slices.Contains(open, port) }), err
}

// outerSockets lists the allowed sockets that are in no writable folder, where one could be a link of the process's making.
func (l *launch) outerSockets(all rules) (paths []string) {
	for _, path := range l.Sockets {
		if all.at(path) != writable {
			paths = append(paths, Resolve(path))
		}
	}
	return paths
}

// keptBy has a keeper start the program through a command that confines it.
func (l *launch) keptBy(command ...string) {
	l.setEnv("TMPDIR", l.temp)
	l.addJavaOptions(`"-Djava.io.tmpdir=` + l.temp + `"`)
	l.spec.Argv = slices.Concat([]string{l.self, stageKeep}, command, l.spec.Argv)
}

// keep runs a program from outside its sandbox, and ends all that it has started
// once it exits, or once whoever started the keeper has died.
func keep(argv []string) (exitCode int, err error) {
	// Whoever ends the tree asks the program itself.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	if err := adoptOrphans(); err != nil {
		return 0, err
	}
	parent, _ := proc.Identify(os.Getppid()) // If it has gone, the next daemon finds these processes by their mark.
	pid, err := syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}})
	if err != nil {
		return 0, fmt.Errorf("start %s: %w", argv[0], err)
	}
	go func() {
		if proc.Await(context.Background(), parent) == nil {
			proc.EndTree(proc.Self())
		}
	}()
	defer proc.EndTree(proc.Self())
	for {
		var status syscall.WaitStatus
		switch ended, err := syscall.Wait4(-1, &status, 0, nil); {
		case err != nil && !errors.Is(err, syscall.EINTR):
			return 0, err
		case ended == pid && status.Signaled():
			return 128 + int(status.Signal()), nil
		case ended == pid:
			return status.ExitStatus(), nil
		}
	}
}

// keepInherited keeps to this process the files that its starter left open for it, which no policy knows of.
func keepInherited() {
	open, _ := os.ReadDir("/dev/fd") // Every system that has a mechanism has it.
	for _, entry := range open {
		if file, _ := strconv.Atoi(entry.Name()); file > syscall.Stderr {
			syscall.CloseOnExec(file)
		}
	}
}

func userCanWrite(path string) bool { return unix.Access(path, unix.W_OK) == nil }
