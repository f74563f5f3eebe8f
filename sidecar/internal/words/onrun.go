package words

import "strings"

// OnRun is a command of autodev's for one run among several.
func OnRun(command, id string) string {
	if !strings.HasPrefix(command, "autodev ") || command == "autodev runs" || strings.Contains(command, " --run ") || id == "" {
		return command
	}
	return command + " --run " + id
}
