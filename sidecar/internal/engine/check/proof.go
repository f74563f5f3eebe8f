package check

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
)

const (
	// quotedBytes is the length from which a line of a proof gives something away.
	quotedBytes  = 10
	withheldLine = "[a line of the proof]"
)

// Prove lays a proof's files over a workspace that is made for it, and runs its
// command. The result may be shown to a writer; only the log has the whole output.
func (p Pass) Prove(ctx context.Context, name string, proof protocol.Proof, place Place) (protocol.CheckResult, error) {
	return p.runIn(ctx, place, func(dir string) (protocol.CheckResult, error) {
		if err := layOver(dir, proof.Files); err != nil {
			return protocol.CheckResult{Name: name, Problem: fmt.Sprintf("could not be given its files: %v", err)}, nil
		}
		p.emit(protocol.EventCheckStart, name, proof.Run)
		c := protocol.Check{Name: name, Run: proof.Run, TimeoutMin: protocol.ProofTimeoutMin, Quiet: true}
		result, err := runWith(ctx, c, "exited 0, but ran no test", dir, inCI(p.Shell), p.Log(name))
		result.Problem, result.Tail = strings.Replace(result.Problem, timeoutHint, "", 1), withholdLines(result.Tail, proof)
		p.emit(protocol.EventCheckEnd, name, outcome(result))
		return result, err
	})
}

// layOver follows no link out of dir, where the work that is judged may have put one.
func layOver(dir string, files map[string]string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, content := range files {
		if err := disk.Replace(root, filepath.FromSlash(name), filemode.Executable, content); err != nil {
			return err
		}
	}
	return nil
}

// Withhold masks each line of the proofs that a text quotes, and leaves the words around it.
func Withhold(text string, proofs ...protocol.Proof) string {
	var source []string
	for _, proof := range proofs {
		for _, content := range append(slices.Collect(maps.Values(proof.Files)), proof.Run) {
			for line := range strings.Lines(content) {
				source = append(source, strings.TrimSpace(line))
			}
		}
	}
	slices.SortFunc(source, func(a, b string) int { return len(b) - len(a) }) // One line may hold another.
	var masks []string
	for _, line := range source {
		if len(line) >= quotedBytes {
			masks = append(masks, line, withheldLine)
		}
	}
	return strings.NewReplacer(masks...).Replace(text)
}

// withholdLines drops the whole of each line of output that quotes the proof, as many test runners do for a test that fails.
func withholdLines(output string, proof protocol.Proof) string {
	lines := strings.Split(Withhold(output, proof), "\n")
	for i, line := range lines {
		if strings.Contains(line, withheldLine) {
			lines[i] = withheldLine
		}
	}
	return strings.Join(slices.CompactFunc(lines, func(a, b string) bool { return a == withheldLine && b == a }), "\n")
}
