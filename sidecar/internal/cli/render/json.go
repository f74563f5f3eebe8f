package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"autodev/sidecar/internal/words"
)

// JSON writes a value as one line. What could steer a terminal is escaped, which encoding/json does only in part.
func JSON(out io.Writer, value any) error {
	var encoded, line strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if words.Steers(r) {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	_, err := io.WriteString(out, line.String())
	return err
}
