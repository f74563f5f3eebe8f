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
	fd, err := unix.PidfdOpen(p.PID, 0)
	if err != nil && !Alive(p) { // Kernels differ in their error for a process that is being reaped.
		return nil
	} else if err != nil {
		return os.NewSyscallError("pidfd_open", err)
	}
	nonblockErr := unix.SetNonblock(fd, true)
	file := os.NewFile(uintptr(fd), "pidfd")
	defer file.Close()
	conn, err := file.SyscallConn()
	if err := errors.Join(nonblockErr, err); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	if err := conn.Read(func(uintptr) bool { return !Alive(p) }); ctx.Err() == nil {
		return err
	}
	return ctx.Err()
}
