package proc

import (
	"context"

	"golang.org/x/sys/windows"

	"autodev/shared/protocol"
)

// Await returns once p, which need not be a child, has exited. It uses no CPU meanwhile.
func Await(ctx context.Context, p protocol.Process) error {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(p.PID))
	if err == nil {
		defer func() { _ = windows.CloseHandle(process) }()
	}
	if !Alive(p) {
		return nil
	} else if err != nil {
		return err
	}
	cancelled, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(cancelled) }()
	defer context.AfterFunc(ctx, func() { _ = windows.SetEvent(cancelled) })()
	if _, err := windows.WaitForMultipleObjects([]windows.Handle{process, cancelled}, false, windows.INFINITE); err != nil {
		return err
	}
	return ctx.Err()
}
