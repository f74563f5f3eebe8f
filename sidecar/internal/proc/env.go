package proc

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// Getenv reads a variable as a process started with env (nil for the caller's)
// would: the last value of a name wins.
func Getenv(env []string, name string) string {
	if env == nil {
		return os.Getenv(name)
	}
	for _, variable := range slices.Backward(env) {
		if key, value, _ := strings.Cut(variable, "="); sameVariable(key, name) {
			return value
		}
	}
	return ""
}

// Home is the home folder of a process started with env.
func Home(env []string) string {
	if runtime.GOOS == "windows" {
		return Getenv(env, "USERPROFILE")
	}
	return Getenv(env, "HOME")
}

// Environ is the environment that a process was started with. It is empty for one that has gone, or is another user's.
func Environ(pid int) []string {
	env, _ := (&process.Process{Pid: int32(pid)}).Environ()
	return env
}
