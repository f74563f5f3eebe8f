package capacity

import (
	"errors"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/settings"
)

// Offered lists the accounts that the machine offers as a worker: those that its settings name, or else all.
func (m Machine) Offered() (offered Pool, err error) {
	machine, _ := settings.Read(m.Home) // List and Account report a fault
	for _, name := range machine.Worker.Accounts {
		account, err := m.Account(name)
		if err != nil {
			return nil, err
		}
		offered = append(offered, account)
	}
	if len(offered) == 0 {
		offered, err = m.List()
	}
	if err == nil && len(offered) == 0 {
		err = errors.New("this machine has no account to offer; install an agent CLI (`autodev doctor` says how), or run `autodev accounts add`")
	}
	return offered, err
}

// Reseat is a team with only those of its accounts that are offered. A participant
// whose own is not moves to another of its provider, or else is left out. With
// none of its accounts on offer, a team has no participants.
func Reseat(team protocol.Team, offered Pool) protocol.Team {
	named := slices.Clone(team.Config.Pool)
	for _, p := range team.Participants {
		named = append(named, p.AccountName())
	}
	usable := slices.DeleteFunc(slices.Clone(offered), func(a protocol.Account) bool { return !slices.Contains(named, a.Name) })
	seated := team
	seated.Participants, seated.Config.Pool = nil, nil
	for _, account := range usable {
		seated.Config.Pool = append(seated.Config.Pool, account.Name)
	}
	for _, p := range team.Participants {
		if own, found := usable.Account(p.AccountName()); !found || own.Provider != p.Provider {
			i := slices.IndexFunc(usable, func(a protocol.Account) bool { return a.Provider == p.Provider })
			if i < 0 {
				continue
			}
			p.Account = usable[i].Name
		}
		seated.Participants = append(seated.Participants, p)
	}
	if len(seated.Participants) == 0 && len(usable) > 0 {
		seated.Participants = []protocol.Participant{{Name: "builder", Provider: usable[0].Provider, Account: usable[0].Name, Writes: true, Role: project.BuilderRole()}}
	}
	return seated
}

// Shared reports whether the machine's swarms can have workers, whose accounts the pool then names too.
func (m Machine) Shared() bool {
	machine, _ := settings.Read(m.Home) // Declared reports a fault
	return len(machine.Board.Endpoints) > 0
}
