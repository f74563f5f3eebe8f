package live

import (
	"context"
	"fmt"
	"io"
	"os"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// takeKeyboard reads every key from now until release. So typing cannot
// disturb the footer, and nothing typed earlier is left over for a gate.
func takeKeyboard(ctx context.Context, in *os.File, out io.Writer) (keys <-chan uv.Event, release func(), err error) {
	reader, err := uv.NewCancelReader(in)
	if err != nil {
		return nil, nil, fmt.Errorf("read the terminal: %w", err)
	}
	before, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		_ = reader.Close()
		return nil, nil, fmt.Errorf("set up the terminal: %w", err)
	}
	fmt.Fprint(out, ansi.SetModeBracketedPaste)

	ctx, cancel := context.WithCancel(ctx)
	events := make(chan uv.Event)
	go func() {
		defer close(events)
		// However it ends, the closed channel says that no more keys will come.
		_ = uv.NewTerminalReader(reader, os.Getenv("TERM")).StreamEvents(ctx, events)
	}()
	return events, func() {
		cancel()
		if reader.Cancel() {
			for range events { //nolint:revive // draining lets the reader end
			}
		}
		_ = reader.Close()
		fmt.Fprint(out, ansi.ResetModeBracketedPaste)
		_ = term.Restore(int(in.Fd()), before)
	}, nil
}
