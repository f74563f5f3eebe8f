//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"

	"autodev/shared/protocol"
)

// Detach sets cmd up to outlive the terminal or editor that starts it.
func Detach(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid = true
}

// Shell returns the argv with which Start runs a user's command line.
func Shell(commandLine string) []string { return []string{"/bin/sh", "-c", commandLine} }

// command gives the child a session as well as a group, so that a password
// prompt fails at once instead of waiting on a terminal that nobody watches.
func command(path string, args []string) (*exec.Cmd, error) {
	cmd := exec.Command(path, args...)
	Detach(cmd)
	return cmd, nil
}

func sameVariable(a, b string) bool { return a == b }

// terminate wakes a stopped process too, or it would never see the request.
func terminate(p protocol.Process) { signal(p, syscall.SIGTERM, syscall.SIGCONT) }

func kill(p protocol.Process) { signal(p, syscall.SIGKILL) }

func suspend(p protocol.Process) { signal(p, syscall.SIGSTOP) }

func resume(p protocol.Process) { signal(p, syscall.SIGCONT) }

func signal(p protocol.Process, signals ...os.Signal) {
	// On Linux the handle pins the process, so the pid cannot be reused after the check.
	handle, err := os.FindProcess(p.PID)
	if err != nil {
		return
	}
	defer func() { _ = handle.Release() }()
	if now, err := inspect(p.PID); err == nil && now.Process == p {
		for _, s := range signals {
			_ = handle.Signal(s) // The caller watches for the exit itself.
		}
	}
}
