package handoff

import (
	"fmt"
	"os"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// namedPaths is how many paths a mismatch names.
const namedPaths = 5

// Acceptance is the record, beside a packet, that its facts held when the successor took over.
type Acceptance struct {
	AcceptedAt protocol.Time `json:"accepted_at"`
	By         Author        `json:"by"`
	Plan       string        `json:"plan"`
	ContractID string        `json:"contract_id"`
	Branch     string        `json:"branch"`
	Head       string        `json:"head"`
	Dirty      List[string]  `json:"dirty"`
}

// AcceptancePath is where the record of a packet's acceptance is kept.
func AcceptancePath(packet string) string {
	return strings.TrimSuffix(packet, ".json") + ".accepted.json"
}

// Accept compares the packet at path with the facts as they are now. It records
// the acceptance only if there is no mismatch.
func Accept(path string, now Facts, by Author) (mismatches []string, err error) {
	if mismatches = verify(path, now); len(mismatches) > 0 {
		// An acceptance from before a crash no longer holds, as the facts have changed since.
		return mismatches, os.RemoveAll(AcceptancePath(path))
	}
	return nil, store(AcceptancePath(path), Acceptance{
		AcceptedAt: protocol.At(time.Now()), By: by,
		Plan: now.Plan, ContractID: now.ContractID, Branch: now.Branch, Head: now.Head, Dirty: now.Dirty,
	})
}

func verify(path string, now Facts) (mismatches []string) {
	then, err := Read(path)
	if err != nil {
		return []string{"the packet cannot be read: " + err.Error()}
	}
	for _, fact := range []struct{ name, then, now string }{
		{"plan", then.Plan, now.Plan},
		{"contract (the goal and the checks)", then.ContractID, now.ContractID},
		{"branch", then.Branch, now.Branch},
		{"head commit", then.Head, now.Head},
	} {
		if fact.then != fact.now {
			mismatches = append(mismatches, fmt.Sprintf("the %s was %.80q, and is now %.80q", fact.name, fact.then, fact.now))
		}
	}
	if gone := onlyIn(then.Dirty, now.Dirty); gone != "" {
		mismatches = append(mismatches, "no longer uncommitted: "+gone)
	}
	if added := onlyIn(now.Dirty, then.Dirty); added != "" {
		mismatches = append(mismatches, "newly uncommitted: "+added)
	}
	return mismatches
}

// onlyIn names the first paths that others lacks, and counts the rest.
func onlyIn(paths, others []string) string {
	shared := make(map[string]bool, len(others))
	for _, path := range others {
		shared[path] = true
	}
	var only []string
	for _, path := range paths {
		if !shared[path] {
			only = append(only, fmt.Sprintf("%q", path))
		}
	}
	return words.Few(only, namedPaths)
}
