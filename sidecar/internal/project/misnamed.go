package project

import (
	"errors"
	"path"
	"slices"
	"strings"

	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/repo/disk"
)

// refuseMisnamed names each file that was plainly meant for AutoDev and would be
// passed over, so that no run goes ahead without its deny rules or its reviewer.
func (p Project) refuseMisnamed() error {
	var problems []error
	for _, dir := range []string{".", participantsDir} {
		for _, entry := range disk.Names(p.UserPath(dir)) {
			name := path.Join(dir, entry)
			// Where letter case does not count, the two are one file.
			if meant := meantName(name); meant != "" && !samePlace(p.UserPath(name), p.UserPath(meant)) {
				problems = append(problems, problemf(name, 0, "is not read under this name; rename it to %s, or move it away", path.Base(meant)))
			}
		}
	}
	return errors.Join(problems[:min(len(problems), config.MaxProblems)]...)
}

// meantName undoes other letter case, and the endings that editors give. It is
// empty for a name that is like none that AutoDev reads.
func meantName(name string) string {
	if strings.EqualFold(path.Ext(name), ".txt") {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	switch lower := strings.ToLower(name); {
	case slices.Contains([]string{GoalFile, ConfigFile, MemoryFile, participantsDir}, lower):
		return lower
	case lower == ConfigFile+"c":
		return ConfigFile
	case path.Dir(name) == participantsDir && isParticipantFile(path.Base(name)):
		return name
	}
	return ""
}
