package review

import (
	"context"
	"fmt"
	"os"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
)

// Screenshot reads one that the accepting audit took, and no other file.
func Screenshot(_ context.Context, run *control.Run, params protocol.ScreenshotParams) (content protocol.FileContent, err error) {
	proofs, err := Proofs(run.Run, false)
	if err != nil {
		return content, err
	}
	if !slices.Contains(proofs.Screenshots, params.Path) {
		return content, fmt.Errorf("the audit took no screenshot %q; take the path from the report", params.Path)
	}
	if info, err := os.Stat(params.Path); err == nil && info.Size() > maxShownBytes {
		return protocol.FileContent{Omitted: protocol.OmittedLarge}, nil
	}
	content.Data, err = os.ReadFile(params.Path)
	return content, err
}
