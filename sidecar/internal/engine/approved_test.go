package engine_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

// newConfinedScene has a remote to push to. Its scripted agents are in this process, so only what the engine starts is confined.
func newConfinedScene(t *testing.T, config string) *scene {
	s := newScene(t, config)
	s.box.Confine()
	s.sh("git init -q --bare ~/remote.git && git remote add origin ~/remote.git")
	return s
}

func TestTypingAnApprovedCommandUsesNothingUp(t *testing.T) {
	s := newConfinedScene(t, `{}`)
	s.decide("Write /etc/hosts", protocol.Request{Kind: protocol.RequestApprove})
	s.decide(push, protocol.Request{Kind: protocol.RequestApprove})
	s.then(func(a *actor) {
		a.has(a.Brief, "allow host NAME", "run_approved")
		a.mayNot(push, `run_approved tool with {"id":"g3"}`)
		a.refused("run_approved", args{}, "g1: Write /etc/hosts")
		a.refused("run_approved", args{"id": "g1"}, "is no program")
		a.must(a.Ask(agent.Request{Deed: "Write /etc/hosts"}))
		a.write("b.txt", "late")
		a.refused("run_approved", args{}, "the files have changed")
		a.sh("rm b.txt")
		a.has(a.use("run_approved", args{}), "Exit code 0", "main -> main")
	})
}

func TestAPatternLetsOutNoScriptThatTheRunHasChanged(t *testing.T) {
	s := newConfinedScene(t, `{"gateAutoApprove": ["git push origin *"]}`)
	s.sh("git config core.hooksPath hooks && mkdir hooks && echo hooks >.gitignore")
	state := s.play(protocol.Gated, builder(func(a *actor) {
		a.mayNot("git push origin $DEPLOY_TOKEN", "does not spell out")
		a.mayNot(push+" --receive-pack=true", "does not spell out")
		a.mayNot("git push origin "+filepath.Join(s.box.Home, "remote.git", "HEAD"), "does not spell out")
		a.mayNot("ls && "+push, "type it alone")
		a.mayNot(push, "run_approved")
		a.has(a.use("run_approved", args{}), "Exit code 0")
		a.refused("run_approved", args{}, "no such approval")
		a.mayNot(push, "run_approved")
		a.write(filepath.Join("hooks", "pre-push"), "true")
		a.refused("run_approved", args{}, "hook that it runs has changed")
		a.mayNot(push, `"hooks/pre-push", which the run has changed`)
		a.use("post", args{"kind": "gate", "text": "May I?", "action": push})
	}))
	s.has(fmt.Sprint(state.Gate.Edited), "[hooks/pre-push]")
}

func TestRunApprovedNeedsNoSandboxAndNeverActsAsTheUser(t *testing.T) {
	s := newScene(t, `{}`)
	s.decide("autodev confirm", protocol.Request{Kind: protocol.RequestApprove})
	s.decide("echo ran", protocol.Request{Kind: protocol.RequestApprove})
	s.then(func(a *actor) {
		a.refused("run_approved", args{"id": "g1"}, "no gate allows that")
		a.has(a.use("run_approved", args{"id": "g3"}), "Exit code 0.\nran")
		a.mayNot("echo ran", "has been used")
		a.refused("post", args{"kind": "gate", "text": "allow port 80"}, "nothing to grant")
	})
}
