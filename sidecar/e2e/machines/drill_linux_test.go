package machines

import (
	"fmt"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/drill"
)

func TestTheDrillPassesAcrossThreeMachines(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	// The lead plans once both workers have joined.
	cast := drill.Scripted([]string{"sh", "-c", `[ ! -p "$SCENE/holds/drill" ] || read -r _ <"$SCENE/holds/drill"; exec autodev drill agent`})
	for _, name := range []string{"spare1", "spare2"} {
		spare := cast.Accounts[0]
		spare.Name = name
		cast.Accounts = append(cast.Accounts, spare)
	}
	root, err := drill.Create(s.ctx, t.TempDir(), cast)
	must(t, err)
	machines := map[string]*machine{}
	for name, accounts := range map[string][]protocol.Account{"a": cast.Accounts[:2], "b": cast.Accounts[2:5], "c": cast.Accounts[5:]} {
		m := s.newMachine(name, lasting)
		m.settings.Accounts, m.settings.Worker.Lanes = accounts, 2
		m.saveSettings()
		machines[name] = m
	}
	a := machines["a"]
	a.git("pull", "--quiet", root, "main")
	release := s.hold("drill")
	a.begin()
	machines["b"].serve()
	machines["c"].serve()
	release()

	capacity := func(at drill.Place, args ...string) error {
		return machines[at.Host].command("autodev", append([]string{"capacity"}, args...)...).Run()
	}
	lanesOn := map[string]bool{}
	driver := drill.Driver{
		Acts: s.place.Acts(),
		Cap: func(at drill.Place) error {
			return capacity(at, "--cap", fmt.Sprintf("@%s=%d", at.Account, drill.CapPercent))
		},
		Lift: func(at drill.Place) error { return capacity(at, "--uncap") },
		Saw: func(act protocol.Act) {
			if act.Dispatch != nil {
				lanesOn[act.Host] = true
			}
		},
	}
	must(t, driver.Drive(s.ctx))
	state := a.awaitStatus(protocol.Completed)
	evidence, err := drill.Gather(s.ctx, s.place.Acts(), a.clone, a.project().Dir, machines["b"].project().Dir, machines["c"].project().Dir)
	must(t, err)
	evidence.Status = state.Status
	if findings, passed := drill.Judge(evidence); !passed {
		t.Errorf("the drill failed: %+v", findings)
	}
	equal(t, "whether both workers had lanes", lanesOn["b"] && lanesOn["c"], true)
	s.checkSecrets("first leg")
}
