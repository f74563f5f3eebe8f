// Package config parses what the user types: config.json, a participant's file and the
// machine's settings. Each fault is a Problem, with its place and its likely fix. It reads no disk.
package config

import (
	"errors"
	"slices"

	"autodev/shared/protocol"
)

// MaxFileBytes is the size limit of each file that this package parses.
const MaxFileBytes = 256 << 10

// Parse reads the text of config.json, for a team with these participants.
func Parse(file, text string, participants []string) (protocol.Config, []error) {
	config := protocol.DefaultConfig()
	r := readJSON(file, text, "the config", &config)
	r.distinctChecks(config.Checks)
	r.among(participants, "auditor", &config.Auditor)
	if config.Examiner != protocol.NoExaminer {
		r.among(participants, "examiner", &config.Examiner)
	}
	return config, r.problems
}

func (r *jsonReader) among(participants []string, key string, name *string) {
	if *name != "" && len(participants) > 0 && !slices.Contains(participants, *name) {
		r.failf(r.offsets[name], "%s", unknown(key, *name, participants))
	}
}

// ParseSettings reads the text of the machine's settings.json.
func ParseSettings(file, text string) (settings protocol.Settings, err error) {
	r := readJSON(file, text, "the settings", &settings)
	if len(r.problems) == 0 {
		r.distinctAccounts(settings.Accounts)
	}
	return settings, errors.Join(r.problems...)
}

// distinctChecks ignores case, as some file systems do for the checks' logs.
func (r *jsonReader) distinctChecks(checks []protocol.Check) {
	seen := map[string]bool{}
	for i, check := range checks {
		name := canonicalName(check.Name)
		if name != "" && seen[name] {
			r.failf(r.offsets[&checks[i].Name], "two checks are named %.60q; rename one", check.Name)
		}
		seen[name] = true
	}
}

func (r *jsonReader) distinctAccounts(accounts []protocol.Account) {
	seen := map[string]bool{}
	for i := range accounts {
		account := &accounts[i]
		if err := VetAccount(*account); err != nil {
			r.failf(r.offsets[&account.Name], "%v", err)
		}
		if seen[account.Name] {
			r.failf(r.offsets[&account.Name], "two accounts are named %q; rename one", account.Name)
		}
		seen[account.Name] = true
	}
}
