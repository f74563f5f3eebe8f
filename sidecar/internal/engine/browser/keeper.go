package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"autodev/sidecar/internal/alarm"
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
	_ = alarm.Await(ctx, child.Done()) // Either end is a clean one.
	return nil
}

// runsCode finds the tool that runs code in Playwright's own process, past every gate and sandbox.
func runsCode(tool tools.Tool) bool { return strings.HasPrefix(tool.Name(), "browser_run_code") }

// serverPackage is the version that package.json pins for the tests.
const (
	serverPackage = "@playwright/mcp@0.0.86"
	installAdvice = "install Node.js, then run `npm install -g " + serverPackage + "`"
)

// playwright is the command line of the user's own Playwright server, or else of the pinned one.
func playwright(dir string) ([]string, error) {
	options := slices.Concat(browserChoice(), []string{
		"--user-data-dir", filepath.Join(dir, "profile"), "--output-dir", FilesDir(dir), "--file-paths", "absolute",
		"--idle-timeout", "0", // A hold may last all night.
	})
	for _, program := range [][]string{{"playwright-mcp"}, {"npx", "--yes", serverPackage}} {
		if _, err := exec.LookPath(program[0]); err == nil {
			return slices.Concat(program, options), nil
		}
	}
	return nil, errors.New("neither playwright-mcp nor npx is on PATH; " + installAdvice)
}

// browserChoice names Chromium where that is what the machine has, as Playwright looks only for Chrome.
func browserChoice() []string {
	if os.Getenv("PLAYWRIGHT_MCP_BROWSER") != "" || os.Getenv("PLAYWRIGHT_MCP_EXECUTABLE_PATH") != "" {
		return nil
	}
	for _, name := range []string{"google-chrome", "chromium", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return []string{"--executable-path", path}
		}
	}
	return nil
}
