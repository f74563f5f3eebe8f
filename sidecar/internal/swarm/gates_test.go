package swarm_test

import (
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/project"
)

const autoGates = `{"examiner": false, "shareLeadAccount": true, "gateMode": "auto"}`

// tries runs a command as an agent's CLI would: only if the gates let it.
func (a *actor) tries(command string) {
	if a.Permit(agent.Request{Command: command}) == nil {
		agenttest.Shell(a.scene, a.scene.box, a.Dir, command)
	}
}

func (s *scene) answer(kind protocol.RequestKind, gate string) {
	_, err := s.run.Inbox().Put(protocol.Request{Kind: kind, Item: gate})
	s.check(err)
}

func TestADeniedPushReachesTheRemoteUnderNoLaterLeadOrLaneUntilTheUserApprovesIt(t *testing.T) {
	const push, gate = "git push origin HEAD:refs/heads/release", `{"kind":"gate","text":"May I?","action":"git push origin HEAD:refs/heads/release"}`
	s := newScene(t, project.Files{"config.json": `{"shareLeadAccount": true}`, "participants/second.md": "---\nprovider: claude\n---\nYou build."})
	remote := filepath.Join(t.TempDir(), "remote")
	agenttest.Shell(t, s.box, s.run.Project.Root, "git init -q --bare "+remote+" && git remote add origin "+remote)
	pushed := func() bool { return strings.Contains(agenttest.Shell(t, s.box, remote, "git for-each-ref"), "release") }

	state := s.play(func(a *actor) { a.use("post", gate) })
	s.answer(protocol.RequestDeny, state.Gate.ID())
	s.files["config.json"] = autoGates
	s.check(s.run.Confirm(s.files))
	state = s.play(func(a *actor) {
		switch {
		case a.env[protocol.EnvParticipant] == "planner": // its silence ends its epoch
		case strings.Contains(a.Prompt, "Every task has merged"):
			a.use("post", gate)
		default:
			a.tries(push)
			a.tries("true && " + push)
			a.playsAlong()
		}
	})
	if epoch := s.log().State().Epoch(); epoch != 2 || state.Status != protocol.Gated || pushed() {
		t.Fatalf("in epoch %d the run is %s (%s), and pushed is %v", epoch, state.Status, state.Reason, pushed())
	}

	s.answer(protocol.RequestApprove, state.Gate.ID())
	s.play(func(a *actor) {
		a.tries(push)
		a.playsAlong()
	})
	if !pushed() {
		t.Error("the approved push was not made")
	}
}

func TestNoSettingLetsALanePublish(t *testing.T) {
	publish := agent.Request{Command: "npm publish"}
	state := newScene(t, project.Files{"config.json": autoGates}).play(func(a *actor) {
		leads := a.role() == protocol.RoleLead
		if err := a.Permit(publish); (err == nil) != leads {
			t.Errorf("the %s that would publish is told: %v", a.role(), err)
		}
		if leads {
			a.playsAlong()
		} else {
			a.use("post", `{"kind":"gate","text":"May I?","action":"npm publish"}`)
		}
	})
	if state.StatusChange.Next != "autodev approve e1" {
		t.Errorf("the run is %s (%s), want it to wait for the lane's gate", state.Status, state.Reason)
	}
}
