package browser

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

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
