package alarm

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// wait reads an absolute timer on the real-time clock, which the kernel
// reconsiders whenever that clock is set or the machine wakes.
func wait(ctx context.Context, when time.Time) error {
	deadline, err := unix.TimeToTimespec(when)
	if err != nil {
		return err
	}
	fd, err := unix.TimerfdCreate(unix.CLOCK_REALTIME, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return err
	}
	timer := os.NewFile(uintptr(fd), "timerfd")
	defer timer.Close()
	if err := unix.TimerfdSettime(fd, unix.TFD_TIMER_ABSTIME, &unix.ItimerSpec{Value: deadline}, nil); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = timer.Close() })()
	var expirations [8]byte
	_, err = timer.Read(expirations[:])
	return err
}
