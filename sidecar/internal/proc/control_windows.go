package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"

	"autodev/shared/protocol"
)

// Detach sets cmd up to outlive the terminal or editor that starts it. It gets
// a hidden console of its own, so that its children open no windows.
func Detach(cmd *exec.Cmd) {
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
	Detach(cmd)
	// cmd.exe does not understand the quoting that exec would apply.
	if last := len(argv) - 1; slices.Equal(argv, Shell(argv[last])) {
		cmd.SysProcAttr.CmdLine = windows.ComposeCommandLine(argv[:last]) + ` "` + argv[last] + `"`
	}
	return cmd, nil
}

// batchLine quotes argv so that cmd.exe, and the program behind the shim, take each word as text.
func batchLine(argv []string) (string, error) {
	words := make([]string, len(argv))
	for i, arg := range argv {
		if strings.ContainsAny(arg, "\r\n") {
			return "", fmt.Errorf("argument %d has a line break, which a batch file cannot be given; name the .exe instead", i)
		}
		pieces := strings.Split(arg, `"`)
		for j, piece := range pieces {
			// Each piece ends at a quote, before which backslashes count half.
			pieces[j] = piece + piece[len(strings.TrimRight(piece, `\`)):]
		}
		// %cd:~,% expands to nothing, which keeps %NAME% from being seen as a variable.
		words[i] = `"` + strings.ReplaceAll(strings.Join(pieces, `""`), "%", "%%cd:~,%") + `"`
	}
	return strings.Join(words, " "), nil
}

func sameVariable(a, b string) bool { return strings.EqualFold(a, b) }

// terminate kills, as Windows has no way to ask a process on another console to exit.
func terminate(p protocol.Process) { kill(p) }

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
