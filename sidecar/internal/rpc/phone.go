package rpc

import (
	"context"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/phone"
)

func (s *session) addPhone() {
	var offered atomic.Pointer[phone.Offer]
	onTarget(s, protocol.MethodPhone, phone.Look)
	onRun(s, protocol.MethodPairPhone, func(ctx context.Context, run *control.Run, p protocol.PairParams) (protocol.PhoneOffer, error) {
		offer, err := phone.Begin(ctx, run, p)
		if err != nil {
			return protocol.PhoneOffer{}, err
		}
		offered.Store(offer)
		return offer.PhoneOffer, nil
	})
	onTarget(s, protocol.MethodAwaitPhone, func(ctx context.Context, run *control.Run) (protocol.Paired, error) {
		offer := offered.Swap(nil)
		if offer == nil {
			return protocol.Paired{}, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "no test waits for an answer; send one with %s", protocol.MethodPairPhone)
		}
		return offer.Await(ctx, run)
	})
	onTarget(s, protocol.MethodUnpairPhone, phone.Unpair)
}
