package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

const (
	maxSlots    = 100
	maxLeaseSec = 3600
)

// SettingsPath is the file of the machine's settings.
func SettingsPath(home string) string { return filepath.Join(home, "settings.json") }

// settingsKeys describes settings.json. A new setting is a field of protocol.Settings and a row here.
func settingsKeys() []Key {
	return []Key{{Name: "accounts", Keys: []Key{
		{Name: "name", Required: true, vet: vetAccountName},
		{Name: "provider", Required: true, Choices: providers()},
		{Name: "dir", vet: vetOneLine},
		{Name: "probe"},
		{Name: "slots", Min: 1, Max: maxSlots},
		{Name: "metered"},
	}}, {Name: "board", Keys: []Key{
		{Name: "endpoints", Required: true, vet: vetOneLine},
		{Name: "ca", vet: vetOneLine},
		{Name: "cert", vet: vetOneLine},
		{Name: "key", vet: vetOneLine},
		{Name: "leaseSec", Min: 2, Max: maxLeaseSec},
	}}, {Name: "machine", vet: vetMachineName}, {Name: "worker", Keys: []Key{
		{Name: "repos", vet: vetOneLine},
		{Name: "lanes", Min: 1, Max: maxCount},
		{Name: "accounts", vet: vetAccountName},
	}}}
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

// ReadSettings reads settings.json, which need not exist.
func ReadSettings(home string) (protocol.Settings, error) {
	_, settings, err := loadSettings(SettingsPath(home))
	return settings, err
}

// EditSettings replaces the value of one key with what edit returns. The rest
// of the file, comments included, stays as the user typed it.
func EditSettings(home, key string, edit func(protocol.Settings) (any, error)) error {
	lock, err := journal.Lock(filepath.Join(home, "settings.lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	path := SettingsPath(home)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // a link into the user's dotfiles stays one
	}
	root, settings, err := loadSettings(path)
	if err != nil {
		return err
	}
	value, err := edit(settings)
	if err != nil {
		return err
	}
	if err := setMember(root.Value.(*hujson.Object), key, value); err != nil {
		return err
	}
	text := strings.TrimSpace(string(root.Pack())) + "\n"
	if _, _, err := parseMachineSettings(path, text); err != nil {
		return err
	}
	return journal.WriteFile(path, []byte(text), 0o600)
}

func setMember(object *hujson.Object, key string, value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("  ", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	parsed, err := hujson.Parse([]byte(encoded.String()))
	if err != nil {
		return err
	}
	for i, member := range object.Members {
		if strings.EqualFold(member.Name.Value.(hujson.Literal).String(), key) {
			object.Members[i].Value.Value = parsed.Value
			return nil
		}
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra("\n  "), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: parsed.Value},
	})
	if len(object.AfterExtra) == 0 {
		object.AfterExtra = hujson.Extra("\n")
	}
	return nil
}

func loadSettings(path string) (hujson.Value, protocol.Settings, error) {
	text, err := readSettingsFile(path)
	if err != nil {
		return hujson.Value{}, protocol.Settings{}, err
	}
	return parseMachineSettings(path, text)
}

func readSettingsFile(path string) (string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("%s is over the limit of %s", path, words.Size(maxFileBytes))
	}
	return text.Normalize(data), nil
}

func parseMachineSettings(path, text string) (hujson.Value, protocol.Settings, error) {
	if onlyComments(text) {
		text += "\n{}"
	}
	var settings protocol.Settings
	r := configReader{text: text, offsets: map[any]int{}}
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		r.problems = []error{syntaxProblem(text, err)}
	} else {
		r.object(root, "the settings", settingsKeys(), reflect.ValueOf(&settings).Elem())
	}
	if len(r.problems) == 0 {
		r.distinctAccounts(settings.Accounts)
	}
	err = errors.Join(r.problems...)
	for _, problem := range Problems(err) {
		problem.File = path
	}
	return root, settings, err
}

func (r *configReader) distinctAccounts(accounts []protocol.Account) {
	seen := map[string]bool{}
	for i := range accounts {
		account := &accounts[i]
		account.Name = AccountName(account.Name)
		if err := VetAccount(*account); err != nil {
			r.failf(r.offsets[&account.Name], "%v", err)
		}
		if seen[account.Name] {
			r.failf(r.offsets[&account.Name], "two accounts are named %q; rename one", account.Name)
		}
		seen[account.Name] = true
	}
}
