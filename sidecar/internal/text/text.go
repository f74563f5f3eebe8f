// Package text reads what editors and shells save: with or without a byte-order
// mark, in UTF-8 or UTF-16, and with any system's line ends.
package text

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ByteOrderMark is how Windows programs start a file of UTF-8.
const ByteOrderMark = "\uFEFF"

// Decode reads data as its byte-order mark says, and drops the mark. Data with none stays as it is.
func Decode[T string | []byte](data T) string {
	// These decoders never fail: they replace what they cannot read.
	decoded, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return decoded
}

// WithLF ends every line with "\n".
func WithLF(s string) string { return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s) }

// Normalize is Decode, then WithLF.
func Normalize[T string | []byte](data T) string { return WithLF(Decode(data)) }
