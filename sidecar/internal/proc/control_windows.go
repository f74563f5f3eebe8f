package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"autodev/shared/protocol"
)

// Detach sets cmd up to outlive the terminal or editor that starts it. It gets
// a hidden console of its own, so that its children open no windows.
func Detach(cmd *exec.Cmd) {
	hideConsole(cmd)
	if mayLeaveJob() {
		cmd.SysProcAttr.CreationFlags |= windows.CREATE_BREAKAWAY_FROM_JOB
	}
}

// mayLeaveJob reports whether the caller is in a job, such as an SSH session's,
// that a child may leave. Asking to leave any other fails the start.
func mayLeaveJob() bool {
	var job windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	var pinner runtime.Pinner // The call takes a uintptr, which would not follow a stack that moves.
	pinner.Pin(&job)
	defer pinner.Unpin()
	err := windows.QueryInformationJobObject(0, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&job)), uint32(unsafe.Sizeof(job)), nil)
	return err == nil && job.BasicLimitInformation.LimitFlags&windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0
}

func hideConsole(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW
}

// Shell returns the argv with which Start runs a user's command line.
func Shell(commandLine string) []string {
	return []string{filepath.Join(os.Getenv("SystemRoot"), "System32", "cmd.exe"), "/d", "/e:on", "/v:off", "/s", "/c", commandLine}
}

func command(path string, args []string) (*exec.Cmd, error) {
	argv := append([]string{path}, args...)
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".cmd" || ext == ".bat" {
		line, err := batchLine(argv)
		if err != nil {
			return nil, err
		}
		argv = Shell(line)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	hideConsole(cmd)
	// cmd.exe does not understand the quoting that exec would apply.
	if last := len(argv) - 1; slices.Equal(argv, Shell(argv[last])) {
		cmd.SysProcAttr.CmdLine = windows.ComposeCommandLine(argv[:last]) + ` "` + argv[last] + `"`
	}
	return cmd, nil
}

func sameVariable(a, b string) bool { return strings.EqualFold(a, b) }

// terminate kills, as Windows has no way to ask a process on another console to exit.
func terminate(p protocol.Process) { kill(p) }

// Only a sandbox has processes held still, and Windows has none.
func suspend(protocol.Process) {}
func resume(protocol.Process)  {}

func kill(p protocol.Process) {
	// The handle pins the process, so the pid cannot be reused after the check.
	handle, err := windows.OpenProcess(inspectAccess|windows.PROCESS_TERMINATE, false, uint32(p.PID))
	if err != nil {
		return
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	if now, err := entryOf(p.PID, handle); err == nil && now.Process == p {
		_ = windows.TerminateProcess(handle, 1) // The caller watches for the exit itself.
	}
}
