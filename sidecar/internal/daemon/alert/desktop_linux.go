package alert

import (
	"os"
	"strings"
)

func hasDesktop() bool { return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "" }

func desktopProgram(title, text string) []string {
	// notify-send reads escapes in the body, and the desktop then reads markup.
	body := strings.NewReplacer(`\`, `\\`, "&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
	return []string{"notify-send", "--app-name=AutoDev", "--", title, body}
}
