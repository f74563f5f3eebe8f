package rpc

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
)

func (s *session) addCapacity() {
	onTarget(s, protocol.MethodCapacity, func(run *control.Run, ctx context.Context) ([]protocol.Capacity, error) {
		return run.Capacity(ctx, "", "")
	})
	onTarget(s, protocol.MethodAccounts, func(run *control.Run, _ context.Context) ([]protocol.Account, error) { return run.Accounts() })
	onTarget(s, protocol.MethodLeases, func(run *control.Run, _ context.Context) ([]protocol.Lease, error) { return run.Leases() })
}
