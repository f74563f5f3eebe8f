// Package capacity knows the machine's accounts and how much is left of each.
// All that it learns is on disk, shared by every run. It knows no vendor and no
// run: its caller gives it a Reader.
package capacity

import (
	"context"
	"path/filepath"
	"time"

	"autodev/shared/protocol"
)

// Machine is the accounts in one AutoDev home. It is safe for concurrent use, across processes too.
type Machine struct {
	// Home is AutoDev's folder on this machine.
	Home string
	// Env holds the thresholds and caps, and is the environment of probes.
	Env []string
	// Read serves the accounts that have no probe. It may be nil.
	Read Reader
}

// Reader asks an account's program for its limits, and calls no model. A
// reading with no windows means that the program has none to give.
type Reader func(context.Context, protocol.Account) (protocol.Reading, error)

// Policy is what a run means to do with an account.
type Policy struct {
	// Model is empty for the program's default, to which the windows of other models do not apply.
	Model                string
	ReserveWeeklyPercent float64
	AllowOverage         bool
}

// PolicyOf is a run's policy for one model.
func PolicyOf(config protocol.Config, model string) Policy {
	return Policy{Model: model, ReserveWeeklyPercent: config.ReserveWeeklyPercent, AllowOverage: config.AllowOverage}
}

// Check says where an account stands, after taking a reading if one is due.
// It cannot fail: without a reading the level is unknown, and Reason says why.
func (m Machine) Check(ctx context.Context, account protocol.Account, policy Policy) protocol.Capacity {
	err := m.refresh(ctx, account)
	capacity := m.Cached(account, policy)
	if err != nil && capacity.Reason == "" {
		capacity.Reason = err.Error()
	}
	return capacity
}

// Cached is Check from what is known already. It starts no process and writes nothing.
func (m Machine) Cached(account protocol.Account, policy Policy) protocol.Capacity {
	limits, _ := limitsIn(m.Env) // Vet reports a bad variable, which is left at its default here.
	return assess(account, m.load(account), policy, limits, time.Now())
}

// Vet reports a threshold or cap in the environment that cannot be understood.
func (m Machine) Vet() error {
	_, err := limitsIn(m.Env)
	return err
}

// Dir is the folder that changes whenever what is known of an account does.
func (m Machine) Dir() string { return filepath.Join(m.Home, "capacity") }
