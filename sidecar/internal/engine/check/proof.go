package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/shared/protocol"
)

const (
	// quotedBytes is the length from which a line of a proof gives something away.
	quotedBytes  = 10
	withheldLine = "[a line of the proof]"
)

// Prove lays a proof's files over a workspace that is made for it, and runs its
// command. The result may be shown to a writer; only the log has the whole output.
func (p Pass) Prove(ctx context.Context, name string, proof protocol.Proof, place Place) (protocol.CheckResult, error) {
	return p.runIn(ctx, place, func(ctx context.Context, dir string) (protocol.CheckResult, error) {
		return p.proveIn(ctx, dir, name, proof)
	})
}

func (p Pass) proveIn(ctx context.Context, dir, name string, proof protocol.Proof) (protocol.CheckResult, error) {
	if err := layOver(dir, proof.Files); err != nil {
		return protocol.CheckResult{Name: name, Problem: fmt.Sprintf("could not be given its files: %v", err)}, nil
	}
	p.emit(protocol.EventCheckStart, name, proof.Run)
	c := protocol.Check{Name: name, Run: proof.Run, Quiet: true, TimeoutMin: protocol.ProofTimeoutMin}
	result, err := Run(ctx, c, dir, p.Shell, p.Log(name))
	if err == nil && result.Passed {
		// It may pass in silence, but not because the work has had its tests skipped.
		var untested bool
		if untested, err = ranNothing(ctx, c, dir, p.Shell, result.Log); untested {
			result.Passed, result.Problem = false, "exited 0, but ran no test"
		}
	}
	result.Problem, result.Tail = strings.Replace(result.Problem, timeoutHint, "", 1), withhold(result.Tail, proof)
	p.emit(protocol.EventCheckEnd, name, outcome(result))
	return result, err
}

// layOver follows no link out of dir, where the work that is judged may have put one.
func layOver(dir string, files map[string]string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, content := range files {
		name = filepath.FromSlash(name)
		if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o755), root.RemoveAll(name)); err != nil {
			return err
		}
		if err := root.WriteFile(name, []byte(content), 0o755); err != nil {
			return err
		}
	}
	return nil
}

// withhold replaces the lines of output that quote the proof, as many test runners do for a test that fails.
func withhold(output string, proof protocol.Proof) string {
	source := strings.Split(proof.Run, "\n")
	for _, content := range proof.Files {
		source = append(source, strings.Split(content, "\n")...)
	}
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		quotes := func(own string) bool {
			own = strings.TrimSpace(own)
			return len(own) >= quotedBytes && strings.Contains(line, own)
		}
		if slices.ContainsFunc(source, quotes) {
			lines[i] = withheldLine
		}
	}
	return strings.Join(slices.CompactFunc(lines, func(a, b string) bool { return a == withheldLine && b == a }), "\n")
}
