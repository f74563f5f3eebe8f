package config

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
)

// maxSlots is also the `max` tag of protocol.Account.Slots.
const maxSlots = 100

// A name goes into prompts, terminals and shell commands with no quoting.
var safeName = text.Pattern(`^[\pL\pN][\pL\pM\pN_-]*$`)

// ParticipantName is the name that a participant's file gives it.
func ParticipantName(file string) string {
	return canonicalName(strings.TrimSuffix(path.Base(file), path.Ext(file)))
}

// isSafeName checks the length itself, as a count in the expression takes milliseconds to compile at every start.
func isSafeName(name string) bool {
	return utf8.RuneCountInString(name) <= 40 && safeName().MatchString(name)
}

func providers() (names []string) {
	for _, provider := range append(StandardProviders(), protocol.ACP, protocol.Command) {
		names = append(names, string(provider))
	}
	return names
}

// StandardProviders have a program of their own to look for on PATH, and so a default login.
func StandardProviders() []protocol.Provider {
	return []protocol.Provider{protocol.Claude, protocol.Codex, protocol.Gemini, protocol.Opencode}
}

// canonicalName gives one spelling to a name, whatever its case, and however
// the file system composed its accents.
func canonicalName(name string) string {
	return norm.NFC.String(strings.ToLower(strings.TrimSpace(name)))
}

// AccountName gives one spelling to an account's name, with or without its @.
func AccountName(typed string) string { return strings.TrimPrefix(canonicalName(typed), "@") }

// IsProvider reports whether name is a provider's, and so also its default login's.
func IsProvider(name string) bool { return slices.Contains(providers(), name) }

// VetAccount refuses an account that settings.json could not hold.
func VetAccount(account protocol.Account) error {
	switch err := vetAccountName(account.Name); {
	case err != nil:
		return fmt.Errorf("%.60q %w", account.Name, err)
	case !IsProvider(string(account.Provider)):
		return errors.New(unknown("provider", string(account.Provider), providers()))
	case IsProvider(account.Name) && account.Name != string(account.Provider):
		return fmt.Errorf("the name %q is kept for that provider's default login; choose another", account.Name)
	case account.Slots < 0 || account.Slots > maxSlots:
		return fmt.Errorf("an account has from 1 to %d slots, not %d", maxSlots, account.Slots)
	}
	return nil
}

func vetAccountName(typed string) error {
	if !isSafeName(AccountName(typed)) {
		return errors.New("must be an account's name: up to 40 letters, digits, - and _, starting with a letter or digit")
	}
	return nil
}

func vetMachineName(name string) error {
	if !isSafeName(name) {
		return errors.New("must be up to 40 letters, digits, - and _, starting with a letter or digit")
	}
	return nil
}
