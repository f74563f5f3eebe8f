package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/proc"
)

// FilesDir holds screenshots, snapshots and downloads. In the checkout they would count as work.
func FilesDir(dir string) string { return filepath.Join(dir, "files") }

// Keep serves the browser's tools from dir until ctx ends or Playwright exits.
// It writes one greeting to launcher.
func Keep(ctx context.Context, dir string, launcher io.Writer) error {
	if err := keep(ctx, dir, launcher); err != nil {
		return json.NewEncoder(launcher).Encode(greeting{Error: err.Error()})
	}
	return nil
}

func keep(ctx context.Context, dir string, launcher io.Writer) error {
	argv, err := playwright(dir)
	if err = errors.Join(err, journal.MkdirAll(FilesDir(dir))); err != nil {
		return err
	}
	child, err := proc.Start(proc.Spec{Argv: argv, Dir: FilesDir(dir)})
	if err != nil {
		return err
	}
	defer child.Close()
	session, err := tools.ConnectTo(ctx, &mcp.IOTransport{Reader: io.NopCloser(child.Stdout), Writer: child.Stdin})
	if err != nil {
		child.End()
		return fmt.Errorf("%s failed (%.500s); %s", argv[0], strings.TrimSpace(child.StderrTail()), installAdvice)
	}
	relayed, err := tools.Relay(ctx, session, func() error { return nil })
	if err != nil {
		return err
	}
	server, err := tools.Serve(ctx, dir, slices.DeleteFunc(relayed, runsCode)...)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := json.NewEncoder(launcher).Encode(greeting{Socket: server.Socket, Token: server.Token}); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case <-child.Done():
	}
	return nil
}

// runsCode finds the tool that runs code in Playwright's own process, past every gate and sandbox.
func runsCode(tool tools.Tool) bool { return strings.HasPrefix(tool.Name(), "browser_run_code") }
