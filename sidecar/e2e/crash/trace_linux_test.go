package crash

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// operation is a kind of system call that changes what is on disk.
type operation string

const (
	opCreate   operation = "create"
	opWrite    operation = "write"
	opTruncate operation = "truncate"
	opSync     operation = "sync"
	opMkdir    operation = "mkdir"
	opRemove   operation = "remove"
	opRename   operation = "rename"
	opLink     operation = "link"
)

// operations has each call by which Go's os package changes a file or a name.
var operations = map[uint32]operation{
	unix.SYS_OPENAT: opCreate, unix.SYS_WRITE: opWrite, unix.SYS_PWRITE64: opWrite, unix.SYS_FTRUNCATE: opTruncate,
	unix.SYS_FSYNC: opSync, unix.SYS_FDATASYNC: opSync, unix.SYS_MKDIRAT: opMkdir, unix.SYS_UNLINKAT: opRemove,
	unix.SYS_RENAMEAT: opRename, unix.SYS_RENAMEAT2: opRename, unix.SYS_LINKAT: opLink,
}

// call is a system call that the traced process is about to make.
type call struct {
	op   operation
	path string
	// from is the old name of a rename or a link.
	from string
	// data is the start of what a write writes.
	data []byte
}

// changesNothing tells a call that only finds out whether a name exists.
func (c call) changesNothing() bool {
	switch c.op {
	case opCreate, opMkdir:
		return exists(c.path)
	case opRemove:
		return !exists(c.path)
	default:
		return !exists(filepath.Dir(c.path))
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// notification and response are struct seccomp_notif and seccomp_notif_resp of seccomp_unotify(2).
type notification struct {
	id        uint64
	thread, _ uint32
	number, _ uint32
	_         uint64
	args      [6]uint64
}

type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// trace starts cmd, and holds each of its calls until decide returns the error
// to fail it with, or zero. Its children inherit the filter and are let through,
// until stop.
func trace(cmd *exec.Cmd, decide func(call) syscall.Errno) (stop func(), err error) {
	listener, err := startFiltered(cmd)
	if err != nil {
		return nil, fmt.Errorf("trace a daemon (this needs seccomp, on Linux 5.19 or newer): %w", err)
	}
	stopping, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		defer unix.Close(listener)
		serve(listener, stopping, cmd.Process.Pid, decide)
	}()
	return func() {
		_, _ = unix.Write(stopping, []byte{1, 0, 0, 0, 0, 0, 0, 1})
		<-stopped
		_ = unix.Close(stopping)
	}, nil
}

func serve(listener, stopping, pid int, decide func(call) syscall.Errno) {
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}, {Fd: int32(stopping), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
			continue
		}
		if ready[0].Revents&unix.POLLIN == 0 {
			return
		}
		var n notification
		if ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) != 0 {
			continue // its caller was interrupted or has died
		}
		answer := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if c := n.describe(pid); filepath.IsAbs(c.path) {
			if errno := decide(c); errno != 0 {
				answer = response{id: n.id, errno: -int32(errno)}
			}
		}
		for ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) == unix.EINTR {
			continue
		}
	}
}

func ioctl(fd int, request uintptr, argument unsafe.Pointer) syscall.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(argument))
	return errno
}

// describe gives no absolute path for a call on a pipe or a socket, or by another process than pid.
func (n notification) describe(pid int) call {
	task := fmt.Sprintf("/proc/%d/task/%d/", pid, n.thread)
	file := func(fd uint64) string {
		link := fmt.Sprint("fd/", int32(fd))
		if int32(fd) == unix.AT_FDCWD {
			link = "cwd"
		}
		path, _ := os.Readlink(task + link)
		return path
	}
	memory := func(address, length uint64) []byte {
		mem, err := os.Open(task + "mem")
		if err != nil {
			return nil
		}
		defer mem.Close()
		data := make([]byte, min(length, unix.PathMax))
		count, _ := mem.ReadAt(data, int64(address)) // it may end with the mapping
		return data[:count]
	}
	path := func(dir, address uint64) string {
		name, _, _ := bytes.Cut(memory(address, unix.PathMax), []byte{0})
		if filepath.IsAbs(string(name)) {
			return string(name)
		}
		return filepath.Join(file(dir), string(name))
	}

	c := call{op: operations[n.number]}
	switch {
	case slices.Contains([]operation{opWrite, opTruncate, opSync}, c.op):
		if c.path = file(n.args[0]); c.op == opWrite && filepath.IsAbs(c.path) {
			c.data = memory(n.args[1], n.args[2])
		}
	case c.op == opRename || c.op == opLink:
		c.from, c.path = path(n.args[0], n.args[1]), path(n.args[2], n.args[3])
	default:
		c.path = path(n.args[0], n.args[1])
	}
	return c
}
