package tend

import (
	"slices"
	"strings"

	"autodev/sidecar/internal/text"
)

// endLines is how much of two logs is compared if neither names a fault.
const endLines = 10

var (
	fault = text.Pattern(`(?i)fail|error|panic|fatal|exception|not ok|[✗✕×●]`)
	// exitLine ends every failed job, whatever went wrong.
	exitLine = text.Pattern(`^##\[error\]Process completed with exit code`)
	// varying matches the times, counts, line numbers and hashes that differ between two runs.
	varying = text.Pattern(`\b[0-9a-f]{7,}\b|\b\d[\d.]*\pL{0,2}\b`)
)

// sameFailure reports whether a log shows no fault that the base's does not. In doubt it says no, which costs only a round.
func sameFailure(log, base string) bool {
	ours, theirs := steadyLines(log), steadyLines(base)
	telling := slices.DeleteFunc(slices.Clone(ours), func(line string) bool { return !fault().MatchString(line) })
	if len(telling) == 0 {
		telling = ours[max(len(ours)-endLines, 0):]
	}
	return len(telling) > 0 && !slices.ContainsFunc(telling, func(line string) bool { return !slices.Contains(theirs, line) })
}

func steadyLines(log string) (lines []string) {
	for line := range strings.Lines(log) {
		if line = strings.TrimSpace(line); line != "" && !exitLine().MatchString(line) {
			lines = append(lines, varying().ReplaceAllString(line, "#"))
		}
	}
	return lines
}
