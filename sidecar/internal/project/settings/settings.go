// Package settings reads and edits the machine's settings.json: its accounts, its board and what it offers as a worker.
package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

// Path is the file of the machine's settings.
func Path(home string) string { return filepath.Join(home, "settings.json") }

// Read reads settings.json, which need not exist.
func Read(home string) (protocol.Settings, error) {
	source, err := readFile(Path(home))
	if err != nil {
		return protocol.Settings{}, err
	}
	return config.ParseSettings(Path(home), source)
}

// Edit replaces the value of one key with what edit returns. The rest
// of the file, comments included, stays as the user typed it.
func Edit(home, key string, edit func(protocol.Settings) (any, error)) error {
	lock, err := journal.Lock(filepath.Join(home, "settings.lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	path := Path(home)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // a link into the user's dotfiles stays one
	}
	source, err := readFile(path)
	if err != nil {
		return err
	}
	settings, err := config.ParseSettings(path, source)
	if err != nil {
		return err
	}
	value, err := edit(settings)
	if err != nil {
		return err
	}
	root, _, _ := config.ParseJSON(path, source) // It has just been parsed.
	if err := setMember(root.Value.(*hujson.Object), key, value); err != nil {
		return err
	}
	source = strings.TrimSpace(string(root.Pack())) + "\n"
	if _, err := config.ParseSettings(path, source); err != nil {
		return err
	}
	return journal.WriteFile(path, []byte(source), 0o600)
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

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, config.MaxFileBytes+1))
	if len(data) > config.MaxFileBytes {
		return "", fmt.Errorf("%s is over the limit of %s", path, words.Size(config.MaxFileBytes))
	}
	return text.Normalize(data), err
}
