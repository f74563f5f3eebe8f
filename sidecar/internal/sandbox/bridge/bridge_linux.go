package bridge

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
)

func init() {
	if len(os.Args) < 3 || os.Args[1] != Command {
		return
	}
	exitCode, err := run(os.Args[2:])
	if err != nil {
		_, _ = os.Stderr.WriteString("autodev: start " + os.Args[2] + " in the sandbox: " + err.Error() + "\n")
		exitCode = ExitCannotRun
	}
	os.Exit(exitCode)
}

// run takes a program to its end, once the owner has set up its network.
func run(argv []string) (exitCode int, err error) {
	syscall.CloseOnExec(ownerFile)
	owner := os.NewFile(ownerFile, "owner")
	if !lendSockets(owner) {
		return 0, errors.New("its network could not be set up")
	}
	// Whoever ends the tree asks the program itself.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
	program, err := os.StartProcess(argv[0], argv, &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}})
	if err != nil {
		return 0, err
	}
	go lendSockets(owner)
	state, err := program.Wait()
	if err != nil {
		return 0, err
	}
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return state.ExitCode(), nil
}

// lendSockets answers the owner until that says Start, or has gone.
func lendSockets(owner *os.File) (start bool) {
	for asked := make([]byte, 1); ; {
		if _, err := owner.Read(asked); err != nil || asked[0] == Start {
			return err == nil
		}
		var rights []byte
		socket, err := syscall.Socket(int(asked[0]), syscall.SOCK_STREAM|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0)
		if err == nil {
			rights = syscall.UnixRights(socket)
		}
		_ = syscall.Sendmsg(ownerFile, asked, rights, nil, syscall.MSG_NOSIGNAL) // The next read finds an owner that has gone.
		_ = syscall.Close(socket)
	}
}
