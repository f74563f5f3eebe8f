package proc

import "github.com/shirou/gopsutil/v4/process"

// Environ is the environment that a process was started with. It is empty for one that has gone, or is another user's.
func Environ(pid int) []string {
	env, _ := (&process.Process{Pid: int32(pid)}).Environ()
	return env
}
