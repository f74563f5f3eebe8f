package proc

import (
	"fmt"
	"strings"
)

// batchLine quotes argv so that cmd.exe, and the program behind the shim, take each word as text.
// Only Windows calls it; it is built everywhere so that it is tested everywhere.
func batchLine(argv []string) (string, error) {
	words := make([]string, len(argv))
	for i, arg := range argv {
		if strings.ContainsAny(arg, "\r\n") {
			return "", fmt.Errorf("argument %d has a line break, which a batch file cannot be given; name the .exe instead", i)
		}
		pieces := strings.Split(arg, `"`)
		for j, piece := range pieces {
			// Each piece ends at a quote, before which backslashes count half.
			pieces[j] = piece + piece[len(strings.TrimRight(piece, `\`)):]
		}
		// %cd:~,% expands to nothing, which keeps %NAME% from being seen as a variable.
		words[i] = `"` + strings.ReplaceAll(strings.Join(pieces, `""`), "%", "%%cd:~,%") + `"`
	}
	return strings.Join(words, " "), nil
}
