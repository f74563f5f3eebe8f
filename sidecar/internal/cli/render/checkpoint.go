package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Checkpoints is a table of one line each, cut to the terminal's width.
func (p *Printer) Checkpoints(list []protocol.Checkpoint) (lines []string) {
	var seqWidth, nameWidth, countWidth int
	for _, c := range list {
		seqWidth = max(seqWidth, len(strconv.FormatInt(c.Seq, 10)))
		nameWidth = max(nameWidth, ansi.StringWidth(Line(c.From)))
		countWidth = max(countWidth, len(extent(c)))
	}
	width, _ := p.Size()
	for _, c := range list {
		name := p.Author(c.From) + strings.Repeat(" ", nameWidth-ansi.StringWidth(Line(c.From)))
		line := fmt.Sprintf("%*d  %s  %s  %-*s  %s", seqWidth, c.Seq, Faint(c.TS.Local().Format("Jan _2 15:04")), name, countWidth, extent(c), Line(c.Text))
		if width > 0 {
			line = ansi.Truncate(line, width, "…")
		}
		lines = append(lines, line)
	}
	return lines
}

func extent(c protocol.Checkpoint) string {
	switch {
	case c.Damaged:
		return "damaged"
	case c.Changed > 0:
		return words.Count(c.Changed, "file")
	}
	return ""
}

// Patch is a file's patch in colour, with its control characters spelled out.
func Patch(file protocol.FileDiff) string {
	lines := strings.Split(Exact(strings.TrimSuffix(file.Patch, "\n")), "\n")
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
	var width, added, deleted int
	for _, file := range files {
		width = max(width, ansi.StringWidth(Change(file.Change)))
		added, deleted = added+file.Added, deleted+file.Deleted
	}
	counts := func(added, deleted int) string {
		return Good(fmt.Sprint("+", added)) + " " + Bad(fmt.Sprint("-", deleted))
	}
	var table strings.Builder
	for _, file := range files {
		cells := []string{Change(file.Change) + strings.Repeat(" ", width-ansi.StringWidth(Change(file.Change)))}
		if file.Added+file.Deleted > 0 {
			cells = append(cells, counts(file.Added, file.Deleted))
		}
		if file.Note != "" {
			cells = append(cells, Urgent(file.Note))
		}
		table.WriteString(strings.Join(cells, "  ") + "\n")
	}
	return table.String() + words.Count(len(files), "file") + ", " + counts(added, deleted)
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
