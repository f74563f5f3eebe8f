package words

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Digest tells texts apart, whatever blank space surrounds them.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(text)))
	return hex.EncodeToString(sum[:8])
}
