package ledger

import (
	"encoding/json"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
)

// Supervisor is supervisor.json. It means nothing once its process is gone, so it is not synced.
type Supervisor struct {
	protocol.Process
	// SuspendAt is set once the run has ended, if the machine is to be suspended.
	SuspendAt protocol.Time `json:"suspendAt,omitzero"`
}

// Watching reports whether the supervisor would still start a daemon that died.
func (s Supervisor) Watching() bool { return s.PID != 0 && s.SuspendAt.IsZero() }

// ReadSupervisor returns the run's live supervisor, or the zero value.
func ReadSupervisor(p project.Project) Supervisor {
	var s Supervisor
	data, _ := os.ReadFile(p.SupervisorPath())
	if json.Unmarshal(data, &s) != nil || !proc.Alive(s.Process) {
		return Supervisor{}
	}
	return s
}

// WriteSupervisor is for the holder of the supervisor's lock.
func WriteSupervisor(p project.Project, s Supervisor) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return journal.WriteCache(p.SupervisorPath(), data)
}
