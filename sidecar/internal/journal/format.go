package journal

import (
	"fmt"

	"autodev/shared/protocol"
)

// NewerFormat refuses a file that a later AutoDev wrote.
func NewerFormat(path string, format int) error {
	return fmt.Errorf("%s has format %d, and this AutoDev reads up to format %d; install a newer AutoDev",
		path, format, protocol.FormatVersion)
}
