package project

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tailscale/hujson"

	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/project/detect"
)

// Allow adds an item, which is JSON, to one list of the config's sandbox. The rest of the file stays as it is.
func (p Project) Allow(key, item string) error {
	text, err := p.readOrEmpty(ConfigFile)
	if err == nil {
		text, err = Allowing(text, key, item)
	}
	if err != nil {
		return err
	}
	return p.WriteText(ConfigFile, text)
}

// Allowing is the text of a config after Allow.
func Allowing(text, key, item string) (string, error) {
	root, text, err := config.ParseJSON(configPath, text)
	if err != nil {
		return "", err
	}
	insert := func(into *hujson.Value, addition string, following int, comma string) (string, error) {
		if following > 0 {
			addition += comma
		}
		return text[:into.StartOffset+1] + addition + text[into.StartOffset+1:], nil
	}
	sandbox, list := root.Find("/sandbox"), root.Find("/sandbox/"+key)
	if list != nil {
		if array, ok := list.Value.(*hujson.Array); ok {
			if slices.ContainsFunc(array.Elements, func(old hujson.Value) bool { return text[old.StartOffset:old.EndOffset] == item }) {
				return text, nil
			}
			return insert(list, item, len(array.Elements), ", ")
		}
	} else if sandbox != nil {
		if object, ok := sandbox.Value.(*hujson.Object); ok {
			return insert(sandbox, fmt.Sprintf("%q: [%s]", key, item), len(object.Members), ", ")
		}
	} else if object, ok := root.Value.(*hujson.Object); ok {
		return insert(&root, fmt.Sprintf("\n  \"sandbox\": {%q: [%s]}", key, item), len(object.Members), ",")
	}
	return "", fmt.Errorf(`%s: "sandbox" must be an object whose %q is a list`, configPath, key)
}

// ProposeSharing turns shareLeadAccount on.
func (p Project) ProposeSharing() (string, error) {
	return p.propose("shareLeadAccount", "true", `Lanes may run on the lead's account, and share accounts. With more accounts in "pool", turn this off.`)
}

// ProposeSetup sets laneSetup, if the project is known to need one.
func (p Project) ProposeSetup() (string, error) {
	command := detect.InstallCommand(p.Root)
	if command == "" {
		return "", nil
	}
	return p.propose("laneSetup", strconv.Quote(command), "Runs in each new worktree, to install what came from another machine or through a pull request.")
}

// propose adds a key to the config, unless the user has set it. It returns the
// config's path if it did. The rest of the file stays as it is.
func (p Project) propose(key, value, why string) (string, error) {
	text, err := p.readOrEmpty(ConfigFile)
	if err != nil {
		return "", err
	}
	root, text, err := config.ParseJSON(configPath, text)
	if err != nil || root.Find("/"+key) != nil {
		return "", err
	}
	inside := root.StartOffset + 1
	return configPath, p.WriteText(ConfigFile, text[:inside]+fmt.Sprintf("\n  // %s\n  %q: %s,\n", why, key, value)+text[inside:])
}
