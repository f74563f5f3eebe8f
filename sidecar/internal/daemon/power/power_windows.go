package power

import (
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sys/windows"
)

// StayAwake asks the system not to sleep until release is called or the caller
// dies. A system that refuses is left as it is.
func StayAwake(string) (release func()) {
	const continuous, systemRequired = 0x80000000, 0x1
	setState := windows.NewLazySystemDLL("kernel32.dll").NewProc("SetThreadExecutionState")
	turn := make(chan struct{})
	go func() {
		// The request belongs to the thread that made it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		_, _, _ = setState.Call(continuous | systemRequired)
		<-turn
		_, _, _ = setState.Call(continuous)
		close(turn)
	}()
	return func() {
		turn <- struct{}{}
		<-turn
	}
}

// Suspend puts the machine to sleep.
func Suspend(context.Context) error {
	if err := enableShutdownPrivilege(); err != nil {
		return fmt.Errorf("get the privilege to suspend: %w", err)
	}
	// The result is a one-byte BOOLEAN.
	if ok, _, err := windows.NewLazySystemDLL("powrprof.dll").NewProc("SetSuspendState").Call(0, 0, 0); byte(ok) == 0 {
		return err
	}
	return nil
}

func enableShutdownPrivilege() error {
	var token windows.Token
	if err := windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_ADJUST_PRIVILEGES, &token); err != nil {
		return err
	}
	defer token.Close()
	privileges := windows.Tokenprivileges{PrivilegeCount: 1}
	privileges.Privileges[0].Attributes = windows.SE_PRIVILEGE_ENABLED
	if err := windows.LookupPrivilegeValue(nil, windows.StringToUTF16Ptr("SeShutdownPrivilege"), &privileges.Privileges[0].Luid); err != nil {
		return err
	}
	return windows.AdjustTokenPrivileges(token, false, &privileges, 0, nil, nil)
}
