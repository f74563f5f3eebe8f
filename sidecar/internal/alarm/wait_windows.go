package alarm

import (
	"context"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// wait sets a waitable timer to an absolute time, which follows the system's clock.
func wait(ctx context.Context, when time.Time) error {
	kernel := windows.NewLazySystemDLL("kernel32.dll")
	timer, _, err := kernel.NewProc("CreateWaitableTimerW").Call(0, 0, 0)
	if timer == 0 {
		return err
	}
	defer func() { _ = windows.CloseHandle(windows.Handle(timer)) }()
	set := func(at time.Time) error {
		stamp := windows.NsecToFiletime(at.UnixNano())
		due := int64(stamp.HighDateTime)<<32 | int64(stamp.LowDateTime)
		if ok, _, err := kernel.NewProc("SetWaitableTimer").Call(timer, uintptr(unsafe.Pointer(&due)), 0, 0, 0, 0); ok == 0 {
			return err
		}
		return nil
	}
	if err := set(when); err != nil {
		return err
	}

	cutShort := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { cutShort <- set(time.Now()) })
	_, err = windows.WaitForSingleObject(windows.Handle(timer), windows.INFINITE)
	if !stop() {
		<-cutShort // The handle must outlast its last use.
	}
	return err
}
