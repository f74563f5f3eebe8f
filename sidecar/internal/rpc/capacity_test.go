package rpc

import (
	"path/filepath"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
)

func TestSubscriberHearsOfAResetThoughNothingIsWritten(t *testing.T) {
	f := newFixture(t)
	f.writeTeam()
	f.confirm()
	inUse := f.subscribe(protocol.SubscribeParams{}).View.Capacity
	full := protocol.Window{ID: "5h", UsedPercent: 95, ResetsAt: protocol.At(time.Now().Add(300 * time.Millisecond))}
	f.Must(capacity.Machine{Home: filepath.Dir(f.run.Dir)}.Record(
		protocol.Account{Name: inUse.Account, Provider: inUse.Provider}, protocol.Reading{Windows: []protocol.Window{full}}))
	f.AwaitView(func(view protocol.RunView) bool { return view.Capacity.Level == protocol.LevelOK })
}
