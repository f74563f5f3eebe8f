package capacity

import (
	"errors"
	"strings"
	"testing"

	"autodev/shared/protocol"
)

func TestPickRanksThePoolAndNothingElse(t *testing.T) {
	machine := Machine{Home: t.TempDir()}
	for _, account := range []struct {
		name     string
		provider protocol.Provider
		used     use
	}{
		{"outside", protocol.Codex, use{"5h": 0}},
		{"roomy", protocol.Claude, use{"5h": 10}},
		{"low", protocol.Codex, use{"5h": 80}},
		{"critical", protocol.Codex, use{"5h": 95}},
		{"spent", protocol.Codex, use{"5h": 100}},
		{"metered", protocol.Claude, nil},
	} {
		declared := protocol.Account{Name: account.name, Provider: account.provider, Metered: account.name == "metered"}
		must(t, errors.Join(machine.Add(declared), machine.Record(declared, using(account.used))))
	}
	pool, err := machine.Pool(protocol.Team{
		Participants: []protocol.Participant{{Name: "builder", Provider: protocol.Claude}},
		Config:       protocol.Config{Pool: []string{"metered", "spent", "critical", "low", "roomy"}},
	})
	must(t, err)
	for want, wish := range map[string]Want{
		"roomy low claude metered":          {},
		"low roomy claude metered":          {Unlike: protocol.Claude},
		"roomy low claude metered critical": {AcceptCritical: true},
	} {
		var got []string
		for _, c := range Rank(machine.Survey(t.Context(), pool, Policy{}), wish) {
			got = append(got, c.Account)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("for %+v got %v, want %s", wish, got, want)
		}
	}
}

func TestAnAccountHasAsManyHoldersAsSlots(t *testing.T) {
	machine, account := Machine{Home: t.TempDir()}, work1()
	account.Slots = 2
	first, err := machine.Lease(account, "first")
	must(t, err)
	second, err := machine.Lease(account, "second")
	must(t, err)
	defer second.Release()
	if _, err := machine.Lease(account, "third"); !errors.Is(err, ErrHeld) {
		t.Errorf("got %v", err)
	}
	first.Release()
	if leases, err := machine.Leases(); err != nil || len(leases) != 1 || leases[0] != second.Lease {
		t.Errorf("got %+v, %v", leases, err)
	}
	third, err := machine.Lease(account, "third")
	must(t, err)
	third.Release()
}
