package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/text"
)

var namesProgram = text.Pattern(`^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|diff\.(external|.*\.(textconv|command))|` +
	`core\.(sshcommand|askpass|fsmonitor)|credential\.(.*\.)?helper)$`)

// filesThatGitRuns lists the files of a checkout that the user's settings have git
// include or run, such as the script of a filter. A git outside the sandbox would use them.
func filesThatGitRuns(ctx context.Context, top, commonDir string) (files []string) {
	items, _ := gitcli.Git{Dir: top}.List(ctx, "config", "--list", "--show-origin", "-z") // without them, git runs nothing
	project := filepath.Dir(commonDir)
	for item := range slices.Chunk(items[:len(items)/2*2], 2) {
		var named []string
		switch key, value, _ := strings.Cut(item[1], "\n"); {
		case namesProgram().MatchString(key):
			named = strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \t\"'!;|&", r) })
		case strings.HasPrefix(key, "include") && strings.HasSuffix(key, ".path"):
			named = []string{disk.RelativeTo(filepath.Dir(strings.TrimPrefix(item[0], "file:")), value)}
		}
		for _, name := range named {
			path := disk.RelativeTo(top, name)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && (isOrHolds(top, path) || isOrHolds(project, path)) {
				files = append(files, filepath.Clean(path))
			}
		}
	}
	return files
}
