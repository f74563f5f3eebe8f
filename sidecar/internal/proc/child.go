package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"autodev/shared/protocol"
)

const stderrTailBytes = 8 << 10

// Spec says what to start.
type Spec struct {
	Argv []string
	Dir  string
	// Env is the whole environment; nil means the caller's.
	Env []string
	// MergeOutput sends stderr to Stdout, in the order written.
	MergeOutput bool
	// Files are inherited, as descriptors 3 and up.
	Files []*os.File
	// Exited, if set, is called once the process has exited, before Done is closed.
	Exited func()
}

// Child is a process that Start started. Close it when done.
type Child struct {
	Process protocol.Process
	// Stdin is closed when the child exits, which releases a blocked Write.
	Stdin io.WriteCloser
	// Stdout ends once Done is closed and all that the child wrote has been
	// read, even if a descendant still holds the pipe.
	Stdout io.Reader

	stdout   io.Closer
	stderr   *Tail
	done     chan struct{}
	exitCode int
	ending   sync.Once
}

// Start runs a program, found by LookPath, in a process group of its own.
func Start(s Spec) (*Child, error) {
	if len(s.Argv) == 0 {
		return nil, errors.New("no program to start")
	}
	dir, err := filepath.Abs(s.Dir)
	if err != nil {
		return nil, err
	}
	// Left to exec, a missing folder would look like a missing program.
	if _, err := os.Stat(dir); errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("start %s: the folder %s does not exist", s.Argv[0], dir)
	}
	path, err := LookPath(s.Argv[0], dir, s.Env)
	if err != nil {
		return nil, err
	}
	child, err := s.start(path, dir)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", s.Argv[0], err)
	}
	return child, nil
}

func (s Spec) start(path, dir string) (_ *Child, err error) {
	cmd, err := command(path, s.Argv[1:])
	if err != nil {
		return nil, err
	}
	cmd.Dir, cmd.ExtraFiles = dir, s.Files
	if s.Env != nil {
		cmd.Env = append(slices.Clip(s.Env), "PWD="+dir)
	}
	reader, writer := io.Pipe()
	c := &Child{Stdout: reader, stdout: reader, stderr: NewTail(stderrTailBytes), done: make(chan struct{})}
	var stdout, stderr *output
	defer func() {
		if err != nil {
			stdout.finish()
			stderr.finish()
		}
	}()
	if stdout, err = newOutput(writer); err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = stdout.pipe, stdout.pipe
	if !s.MergeOutput {
		if stderr, err = newOutput(c.stderr); err != nil {
			return nil, err
		}
		cmd.Stderr = stderr.pipe
	}
	if c.Stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err = cmd.Start(); err != nil {
		return nil, err
	}
	// Until Wait, the pid is the child's even if it has already exited.
	e, err := inspect(cmd.Process.Pid)
	if err != nil {
		_ = reader.Close()
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	c.Process = e.Process
	go func() {
		_ = cmd.Wait() // The exit code says it all.
		c.exitCode = ExitCode(cmd.ProcessState)
		if s.Exited != nil {
			s.Exited()
		}
		stderr.finish()
		close(c.done)
		stdout.finish()
		_ = writer.Close()
	}()
	return c, nil
}

// ExitCode is what a shell would report for a process that has exited.
func ExitCode(state *os.ProcessState) int {
	if state == nil {
		return -1
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// Feed gives the child all its input, and does not wait: a child need not read it.
func (c *Child) Feed(input string) {
	go func() {
		_, _ = io.WriteString(c.Stdin, input)
		_ = c.Stdin.Close()
	}()
}

// Done is closed when the child itself has exited.
func (c *Child) Done() <-chan struct{} { return c.done }

// ExitCode is -1 until Done. As in a shell, death by signal n is 128+n.
func (c *Child) ExitCode() int {
	select {
	case <-c.done:
		return c.exitCode
	default:
		return -1
	}
}

// StderrTail is the end of what the child wrote to stderr; it is complete at Done.
func (c *Child) StderrTail() string { return c.stderr.String() }

// End ends the child and its descendants as EndTree does, and returns when they
// are gone. If the child has already exited, what it left behind keeps running.
// End may be called again, and concurrently.
func (c *Child) End() {
	c.ending.Do(func() {
		EndTree(c.Process)
		if !Alive(c.Process) {
			<-c.done
		}
	})
}

// Close calls End, then drops any unread output.
func (c *Child) Close() {
	c.End()
	_ = c.Stdin.Close()
	_ = c.stdout.Close()
}
