// Package drill proves that a swarm outlives its accounts. It has four parts,
// which share only the names in this file: a scratch project with its goal,
// scripted agents that follow the goal, a driver that caps accounts at the right
// moments, and a judge. The judge imports none of the code that it judges.
package drill

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/demo"
)

// Goal holds every agent's part, in words that a real model can follow.
//
//go:embed goal.md
var Goal string

// The tasks. Each writes the file of its name, with ".txt".
const (
	relay    = "relay"
	answerer = "name"
	asker    = "greeting"
)

var tasks = []string{relay, answerer, asker}

// checkScript passes on each lane's part alone.
const checkScript = `#!/bin/sh
expect() {
	[ ! -e "$1" ] || tr -d '\r' <"$1" | tr '\n' ' ' | grep -Eqx "$2 ?" || { echo "FAIL: $1 is not: $2"; exit 1; }
}

expect relay.txt 'first leg second leg'
expect name.txt '[a-z0-9]+'
expect greeting.txt 'Hello, [a-z0-9]+!'
echo ok
`

// How many accounts a drill needs: one to cap and one to go on with. With
// FullCast, the lead, its deputy, three lanes and a successor each have their own.
const (
	FewestAccounts = 2
	FullCast       = 6
)

// Cast is who plays a drill.
type Cast struct {
	// Accounts are the lead's, its deputy's, and the rest of the pool.
	Accounts []protocol.Account
	// Agent is the command line that calls Play; nil for real agents.
	Agent []string
}

// Shared reports whether there are too few accounts for everyone to have their own.
func (c Cast) Shared() bool { return len(c.Accounts) < FullCast }

// Scripted is a full cast of scripted agents, on accounts that read 90%.
func Scripted(agent []string) Cast {
	const probe = `echo '{"schema":"usage-v1","rows":[{"status":"ok","windows":[{"id":"5h","used_pct":10}]}]}'`
	cast := Cast{Agent: agent}
	for n := range FullCast {
		cast.Accounts = append(cast.Accounts, protocol.Account{Name: fmt.Sprint("scripted", n+1), Provider: protocol.Command, Probe: probe})
	}
	return cast
}

func (c Cast) participant(account protocol.Account, settings, role string) string {
	if c.Agent != nil {
		command, _ := json.Marshal(c.Agent) // Strings always encode, and JSON is YAML.
		settings += fmt.Sprintf("\nmodel: scripted\ncommand: %s", command)
	}
	return fmt.Sprintf("---\nprovider: %s\naccount: %q\n%s\n---\n%s\n", account.Provider, account.Name, settings, role)
}

// config keeps waits short, since a cap is noticed at the next turn, and bounds what a drill can spend.
func (c Cast) config() string {
	var pool []string
	for _, account := range c.Accounts {
		pool = append(pool, account.Name)
	}
	firstWait := 3.0
	if c.Agent != nil {
		firstWait = 0.5
	}
	text, _ := json.MarshalIndent(map[string]any{
		"checks":   []map[string]string{{"name": "files", "run": "sh check.sh", "expect": "^ok"}},
		"examiner": false, // the drill is of handoffs, and must cost little
		"pool":     pool, "shareLeadAccount": c.Shared(),
		"waitBaseSec": firstWait, "waitMaxSec": 60, "maxTurns": 30, "maxTalkTurns": 30, "turnTimeoutMin": 10,
	}, "", "  ") // plain values always encode
	return string(text) + "\n"
}

// Create makes the project in the empty folder dir.
func Create(ctx context.Context, dir string, cast Cast) (root string, err error) {
	root = filepath.Join(dir, "drill")
	return root, demo.Scratch(ctx, root, "drill", "Add the check", map[string]string{
		"check.sh":                         checkScript,
		".autodev/goal.md":                 Goal,
		".autodev/config.json":             cast.config(),
		".autodev/participants/planner.md": cast.participant(cast.Accounts[0], "lead: true", "You lead a drill."),
		".autodev/participants/deputy.md":  cast.participant(cast.Accounts[1], "writes: false", "You stand by."),
	})
}
