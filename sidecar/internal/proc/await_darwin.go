package proc

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"autodev/shared/protocol"
)

// Await returns once p, which need not be a child, has exited. It uses no CPU meanwhile.
func Await(ctx context.Context, p protocol.Process) error {
	queue, err := unix.Kqueue()
	if err != nil {
		return os.NewSyscallError("kqueue", err)
	}
	defer unix.Close(queue)
	cancelled, cancel, err := os.Pipe()
	if err != nil {
		return err
	}
	defer cancelled.Close()
	defer cancel.Close()
	defer context.AfterFunc(ctx, func() { _ = cancel.Close() })()

	events := []unix.Kevent_t{
		{Ident: uint64(cancelled.Fd()), Filter: unix.EVFILT_READ, Flags: unix.EV_ADD},
		{Ident: uint64(p.PID), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT},
	}
	if _, err = unix.Kevent(queue, events, nil, nil); !Alive(p) {
		return nil
	}
	for again := err == nil; again; again = errors.Is(err, unix.EINTR) {
		_, err = unix.Kevent(queue, nil, events, nil)
	}
	if err != nil {
		return os.NewSyscallError("kevent", err)
	}
	return ctx.Err()
}
