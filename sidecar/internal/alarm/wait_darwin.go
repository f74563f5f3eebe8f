package alarm

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// wait sets a kqueue timer in calendar time that goes on ticking through sleep.
func wait(ctx context.Context, when time.Time) error {
	// Closing the pipe is what cuts the wait short.
	cancelled, cancel, err := os.Pipe()
	if err != nil {
		return err
	}
	defer cancelled.Close()
	defer cancel.Close()
	defer context.AfterFunc(ctx, func() { _ = cancel.Close() })()

	queue, err := unix.Kqueue()
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(queue) }()
	if _, err := unix.Kevent(queue, []unix.Kevent_t{
		{Filter: unix.EVFILT_READ, Flags: unix.EV_ADD, Ident: uint64(cancelled.Fd())},
		{
			Filter: unix.EVFILT_TIMER, Flags: unix.EV_ADD | unix.EV_ONESHOT, Data: when.UnixMicro() + 1,
			Fflags: unix.NOTE_ABSOLUTE | unix.NOTE_USECONDS | unix.NOTE_MACH_CONTINUOUS_TIME,
		},
	}, nil, nil); err != nil {
		return err
	}
	if _, err := unix.Kevent(queue, nil, make([]unix.Kevent_t, 1), nil); !errors.Is(err, unix.EINTR) {
		return err
	}
	return nil
}
