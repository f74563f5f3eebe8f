package runs

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/words"
)

// Exam is where the examiner's launches are journalled, since it works while the run's own logs are being written.
// No task can have its name.
func (r Run) Exam() Run {
	return Run{Project: r.Project, Dir: filepath.Join(r.Dir, "exam.run"), parentDir: r.Dir}
}

// ProofsDir holds the proofs and their output. No agent is let in.
func (r Run) ProofsDir() string { return filepath.Join(r.Parent().Dir, "proofs") }

// ProofLog keeps what a proof printed on the base, or on the result.
func (r Run) ProofLog(digest, side string) string {
	return filepath.Join(r.ProofsDir(), digest+"-"+side+".log")
}

// KeepProof stores a proof, and returns the digest by which records name it.
func (r Run) KeepProof(proof protocol.Proof) (digest string, err error) {
	data, err := json.Marshal(proof)
	digest = words.Digest(string(data))
	return digest, errors.Join(err, journal.MkdirAll(r.ProofsDir()), journal.WriteJSON(r.proofPath(digest), proof))
}

// Proof reads one that was kept.
func (r Run) Proof(digest string) (protocol.Proof, error) {
	proof, err := journal.ReadJSON[protocol.Proof](r.proofPath(digest))
	if err != nil {
		return proof, fmt.Errorf("read a proof: %w", err)
	}
	return proof, nil
}

func (r Run) proofPath(digest string) string { return filepath.Join(r.ProofsDir(), digest+".json") }
