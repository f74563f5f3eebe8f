package rpc

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
)

func (s *session) addSwarm() {
	onTarget(s, protocol.MethodLanes, (*control.Run).Lanes)
	onTarget(s, protocol.MethodLead, (*control.Run).Lead)
	onRun(s, protocol.MethodTimeline, func(run *control.Run, ctx context.Context, p protocol.TimelineParams) ([]protocol.Mark, error) {
		return run.Timeline(ctx, p.Skip)
	})
	onRun(s, protocol.MethodHandover, func(run *control.Run, ctx context.Context, p protocol.HandoverParams) (protocol.LeadView, error) {
		return run.Handover(ctx, p.Name)
	})
	onTarget(s, protocol.MethodTakeover, (*control.Run).Takeover)
	onTarget(s, protocol.MethodReleaseLead, (*control.Run).ReleaseLead)
}

// onLogs handles a method that pages the run's logs, or a lane's.
func onLogs[R any](s *session, method protocol.Method[protocol.PageParams, R], page func(control.Logs, protocol.PageParams) (R, error)) {
	onRun(s, method, func(run *control.Run, ctx context.Context, p protocol.PageParams) (none R, err error) {
		logs, err := run.Logs(ctx, p.Lane)
		if err != nil {
			return none, err
		}
		return page(logs, p)
	})
}
