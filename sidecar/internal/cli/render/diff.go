package render

import (
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Patch is a file's patch in colour, with its control characters spelled out.
func Patch(file protocol.FileDiff) string {
	lines := strings.Split(words.Exact(strings.TrimSuffix(file.Patch, "\n")), "\n")
	// Only git needs the hashes, or a large file to pass for binary. A line of the file itself starts with a sign or a space.
	lines = slices.DeleteFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "index ") || strings.HasPrefix(line, "Binary ") && file.Omitted == protocol.OmittedLarge
	})
	inHunks := false
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "@@"):
			lines[i], inHunks = Faint(line), true
		case strings.HasPrefix(line, "diff "):
			lines[i], inHunks = Strong(line), false
		case !inHunks:
			lines[i] = Faint(line)
		case strings.HasPrefix(line, "+"):
			lines[i] = Good(line)
		case strings.HasPrefix(line, "-"):
			lines[i] = Bad(line)
		}
	}
	if file.Note != "" {
		lines = slices.Insert(lines, 1, Urgent(file.Note))
	}
	return strings.Join(lines, "\n")
}

// Stat is a line for each file, with its counts and its note, and one for the totals.
func Stat(files []protocol.FileDiff) string {
	counts := func(added, deleted int) string {
		return Good(fmt.Sprint("+", added)) + " " + Bad(fmt.Sprint("-", deleted))
	}
	var rows [][]string
	var added, deleted int
	for _, file := range files {
		facts := Urgent(file.Note)
		if file.Added+file.Deleted > 0 {
			facts = counts(file.Added, file.Deleted) + "  " + facts
		}
		rows = append(rows, []string{Change(file.Change), facts})
		added, deleted = added+file.Added, deleted+file.Deleted
	}
	return strings.Join(append(columns(rows), words.Count(len(files), "file")+", "+counts(added, deleted)), "\n")
}

// Change is a changed file's sign and its exact path, on one line.
func Change(change protocol.Change) string {
	sign := Urgent("~")
	switch change.Kind {
	case protocol.Added:
		sign = Good("+")
	case protocol.Deleted:
		sign = Bad("-")
	}
	return sign + " " + words.OnOneLine(change.Path)
}
