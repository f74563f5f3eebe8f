package alert

import (
	"os"
	"strings"

	"autodev/sidecar/internal/proc"
)

func hasDesktop() bool { return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "" }

func desktopProgram(title, text string) proc.Spec {
	// notify-send reads escapes in the body, and the desktop then reads markup.
	body := strings.NewReplacer(`\`, `\\`, "&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
	return proc.Spec{Argv: []string{"notify-send", "--app-name=AutoDev", "--", title, body}}
}
