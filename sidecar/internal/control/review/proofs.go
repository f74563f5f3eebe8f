package review

import (
	"path/filepath"

	"autodev/shared/protocol"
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
