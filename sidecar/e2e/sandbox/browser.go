package sandbox

import "os/exec"

// AddBrowser puts the project's own Playwright server, and the machine's Chromium, on the box's PATH.
func (b *Box) AddBrowser() {
	b.t.Helper()
	b.linkPinned("playwright-mcp")
	// Chromium's own sandbox cannot start as root, or inside the tests' namespace.
	b.Setenv("PLAYWRIGHT_MCP_SANDBOX", "false")
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			b.Link(name, path)
			return
		}
	}
	b.t.Fatal("this test needs Chromium on PATH; on Debian: sudo apt-get install chromium")
}
