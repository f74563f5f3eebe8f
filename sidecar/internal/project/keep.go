package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/tailscale/hujson"

	"autodev/sidecar/internal/project/config"
)

// Allow adds an item, which is JSON, to one list of the config's sandbox. The rest of the file stays as it is.
func (p Project) Allow(key, item string) error {
	text, err := p.ReadText(ConfigFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if text, err = Allowing(text, key, item); err != nil {
		return err
	}
	return p.WriteText(ConfigFile, text)
}

// Allowing is the text of a config after Allow.
func Allowing(text, key, item string) (string, error) {
	root, text, err := config.ParseJSON(path.Join(Folder, ConfigFile), text)
	if err != nil {
		return "", err
	}
	insert := func(into *hujson.Value, addition string) (string, error) {
		return text[:into.StartOffset+1] + addition + text[into.StartOffset+1:], nil
	}
	sandbox, list := root.Find("/sandbox"), root.Find("/sandbox/"+key)
	if list != nil {
		if array, ok := list.Value.(*hujson.Array); ok {
			if slices.ContainsFunc(array.Elements, func(old hujson.Value) bool { return text[old.StartOffset:old.EndOffset] == item }) {
				return text, nil
			}
			return insert(list, item+separator(len(array.Elements), ", "))
		}
	} else if sandbox != nil {
		if object, ok := sandbox.Value.(*hujson.Object); ok {
			return insert(sandbox, fmt.Sprintf("%q: [%s]", key, item)+separator(len(object.Members), ", "))
		}
	} else if object, ok := root.Value.(*hujson.Object); ok {
		return insert(new(root), fmt.Sprintf("\n  \"sandbox\": {%q: [%s]}", key, item)+separator(len(object.Members), ","))
	}
	return "", fmt.Errorf(`%s: "sandbox" must be an object whose %q is a list`, path.Join(Folder, ConfigFile), key)
}

func separator(following int, comma string) string {
	if following == 0 {
		return ""
	}
	return comma
}
