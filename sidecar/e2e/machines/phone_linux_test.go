package machines

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/ntfytest"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/runs"
)

// pair gives the machine a phone of its own, and returns its topic.
func (m *machine) pair(server *ntfytest.Server) string {
	topic := "autodev-phone-of-" + m.name
	must(m.t, runs.SetPairing(m.home(), runs.Pairing{Server: server.URL, Topic: topic, Token: ntfytest.Token, TokenInButtons: true, Approves: true}))
	return topic
}

func TestALaneOnAWorkerIsAskedOnceAndAnsweredFromAPhone(t *testing.T) {
	var release func()
	s, a, b, _ := threeMachines(t, allLasting, func(s *scene) { release = s.hold("gate.b") }, "gated")
	server := ntfytest.Start(t, s.network.hub())
	topic, workers := a.pair(server), b.pair(server)
	release()
	gate := server.Await(topic, "npm publish")
	a.awaitStatus(protocol.AwaitingUser)
	server.Press(gate.Actions[0])
	a.checkOutcome(map[string]string{"gated": turnsEndingOn("b")})
	server.Await(topic, "completed")
	asks := slices.DeleteFunc(server.Received(topic), func(n ntfytest.Notification) bool { return !strings.Contains(n.Message, "npm publish") })
	equal(t, "the number of notifications of the gate", len(asks), 1)
	equal(t, "the number of notifications from the worker", len(server.Received(workers)), 0)
}

func TestAnOutageOfEtcdLosesNoAnswerFromAPhone(t *testing.T) {
	var release func()
	s, a, b, _ := threeMachines(t, allLasting, func(s *scene) { release = s.hold("gate.b") }, "gated")
	server := ntfytest.Start(t, s.network.hub())
	topic := a.pair(server)
	release()
	gate := server.Await(topic, "npm publish")
	b.hear(protocol.WorkerLeft)
	must(t, proc.Await(s.ctx, ledger.ReadSupervisor(a.project()).Process))
	s.etcd.Stop()
	server.Press(gate.Actions[0])
	a.awaitText(a.project().DaemonLogPath(), "an answer from the phone waits")
	s.etcd.Restart()
	server.Await(topic, "Approved e1")
	a.checkOutcome(map[string]string{"gated": turnsEndingOn("b")})
}

func TestALeadHandsOverToAWorkerWhosePhoneAnswersAfterItRejoins(t *testing.T) {
	var release func()
	s, a, b, _ := threeMachines(t, allLasting, func(s *scene) { release = s.hold("gate.b") }, "gated")
	server := ntfytest.Start(t, s.network.hub())
	topic := b.pair(server)
	s.awaitAgent("gate.b")
	a.autodev("lead", "handover", "@b1")
	s.awaitSwarm("the acceptance", func() bool { return s.swarm.Epoch() == 2 && s.swarm.Epochs[1].Acceptance != nil })
	release()
	gate := server.Await(topic, "npm publish")
	b.hear(protocol.WorkerLeft)
	a.awaitStatus(protocol.AwaitingUser)

	// The lead is held in its turn, so that the swarm stays at work.
	must(t, os.Remove(filepath.Join(s.dir, "planned")))
	s.hold("plan.a")
	s.hold("plan.b")
	a.autodev("send", "Think again.")
	b.hear(protocol.WorkerJoined)
	b.awaitFiles("the run to be active", func() bool {
		state, err := ledger.Read(b.project())
		return err == nil && state.Status.Active()
	})
	server.Press(gate.Actions[0])
	server.Await(topic, "Approved e1")
}
