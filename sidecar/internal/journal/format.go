package journal

import (
	"errors"
	"fmt"

	"autodev/shared/protocol"
)

// ErrNewerFormat refuses a file that a later AutoDev wrote.
var ErrNewerFormat = errors.New("install a newer AutoDev")

// NewerFormat is ErrNewerFormat for one file.
func NewerFormat(path string, format int) error {
	return fmt.Errorf("%s has format %d, and this AutoDev reads up to format %d; %w", path, format, protocol.FormatVersion, ErrNewerFormat)
}
