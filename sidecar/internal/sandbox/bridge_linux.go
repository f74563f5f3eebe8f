package sandbox

import (
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"

	"autodev/sidecar/internal/proc"
)

// bridge keeps up the inner half of each bridge while the program runs.
func bridge(args []string) (exitCode int, err error) {
	entered := os.NewFile(3, "entered")
	_, _ = entered.WriteString("\n") // Nobody need be listening.
	_ = entered.Close()
	flags, nextFile := flag.NewFlagSet(InsideCommand, flag.ContinueOnError), uintptr(4)
	flags.Func("out", "a socket, named after the port that leads to it", func(socket string) error {
		port := filepath.Base(socket)
		for _, host := range []string{"127.0.0.1", "::1"} {
			// A machine may have no IPv6, and a port below 1024 is reached only through the proxy.
			if listener, err := net.Listen("tcp", net.JoinHostPort(host, port)); err == nil {
				go forward(context.Background(), listener, "unix", socket)
			}
		}
		return nil
	})
	flags.Func("in", "the port that the next inherited socket leads to", func(text string) error {
		file := os.NewFile(nextFile, text)
		defer file.Close()
		nextFile++
		port, _ := strconv.Atoi(text) // bridges wrote it
		listener, err := net.FileListener(file)
		if err == nil {
			go forward(context.Background(), listener, "tcp", loopback(port))
		}
		return err
	})
	if err := flags.Parse(args); err != nil {
		return 0, err
	}
	// Whoever ends the tree asks the program itself.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
	program := exec.Command(flags.Arg(0), flags.Args()[1:]...)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := program.Run(); program.ProcessState == nil {
		return 0, fmt.Errorf("start %s in the sandbox: %w", flags.Arg(0), err)
	}
	return proc.ExitCode(program.ProcessState), nil
}
