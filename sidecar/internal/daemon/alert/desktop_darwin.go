package alert

func hasDesktop() bool { return true }

// The words are arguments of the script, never part of it.
func desktopProgram(title, text string) []string {
	return []string{
		"osascript", "-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run",
		"--", title, text,
	}
}
