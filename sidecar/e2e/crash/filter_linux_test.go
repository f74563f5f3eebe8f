package crash

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Under this name the test binary filters its own calls and executes its
// arguments. A filtered thread in the test itself would deadlock Go's runtime.
const filterProgram = "filtered"

// startFiltered starts cmd, and returns the descriptor on which its calls wait for an answer.
func startFiltered(cmd *exec.Cmd) (listener int, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(pair[0])
	theirs := os.NewFile(uintptr(pair[1]), "socket")
	cmd.Path, cmd.Args, cmd.ExtraFiles = "/proc/self/exe", append([]string{filterProgram}, cmd.Args...), []*os.File{theirs}
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return 0, err
	}
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := unix.Recvmsg(pair[0], make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	if len(messages) == 0 {
		return 0, errors.Join(err, cmd.Wait())
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, err
	}
	return descriptors[0], nil
}

func execFiltered(argv []string) {
	const socket = 3
	runtime.LockOSThread() // the filter binds one thread, which must be the one to execute
	listener, err := installFilter()
	must(err)
	must(unix.Sendmsg(socket, []byte{0}, unix.UnixRights(listener), nil, 0))
	unix.CloseOnExec(socket)
	must(unix.Exec(argv[0], argv, os.Environ()))
}

func installFilter() (listener int, err error) {
	const (
		load, equals, hasBits = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JSET
		numberAt, openFlagsAt = 0, 32 // in struct seccomp_data
	)
	allow := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	notify := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF}
	filter := []unix.SockFilter{
		{Code: load, K: numberAt},
		{Code: equals, K: unix.SYS_OPENAT, Jf: 4},
		{Code: load, K: openFlagsAt}, {Code: hasBits, K: unix.O_CREAT, Jf: 1}, notify, allow,
	}
	for number := range operations {
		filter = append(filter, unix.SockFilter{Code: equals, K: number, Jf: 1}, notify)
	}
	filter = append(filter, allow)

	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	// Without the second flag, the signals of Go's scheduler would show some calls twice.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}
