package review

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
)

// Proofs is the evidence for each criterion, with the proofs' files if they are wanted.
func Proofs(run runs.Run, withFiles bool) (protocol.Proofs, error) {
	state, err := ledger.Read(run)
	if err != nil {
		return protocol.Proofs{}, err
	}
	proofs := protocol.Proofs{Criteria: append([]protocol.Criterion{}, state.Criteria...)}
	if state.Claim != nil {
		proofs.Justified = state.Claim.Verdict.Justified
		for _, name := range state.Claim.Verdict.Screenshots {
			proofs.Screenshots = append(proofs.Screenshots, filepath.Join(run.Dir, name))
		}
	}
	if !withFiles {
		return proofs, nil
	}
	proofs.Files = map[string]map[string]string{}
	for _, c := range proofs.Criteria {
		for _, record := range c.Proofs {
			proof, err := run.Proof(record.Digest)
			if err != nil {
				return proofs, err
			}
			proofs.Files[record.Digest] = proof.Files
		}
	}
	return proofs, nil
}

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
