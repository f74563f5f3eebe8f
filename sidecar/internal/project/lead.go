package project

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/project/detect"
)

//go:embed defaults/planner.md
var plannerRole string

// AddLead writes a participant that leads, on the provider and the account of like, and returns its file's path.
func (p Project) AddLead(like protocol.Participant) (string, error) {
	name := participantsDir + "/planner.md"
	if exists(p.UserPath(name)) {
		return "", problemf(name, 0, "exists already; to have it lead, add `lead: true` between its two --- lines")
	}
	settings := fmt.Sprintf("provider: %s\nlead: true\nonly: swarm\n", like.Provider)
	if like.Account != "" {
		settings += fmt.Sprintf("account: %q\n", like.Account)
	}
	if len(like.Command) > 0 {
		command, _ := json.Marshal(like.Command) // strings always encode
		settings += fmt.Sprintf("command: %s\n", command)
	}
	return path.Join(Folder, name), p.WriteText(name, "---\n"+settings+"---\n"+plannerRole)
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
	text, err := p.ReadText(ConfigFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	root, text, err := config.ParseJSON(path.Join(Folder, ConfigFile), text)
	if err != nil {
		return "", err
	}
	if root.Find("/"+key) != nil {
		return "", nil
	}
	edited := slices.Insert([]byte(text), root.StartOffset+1, fmt.Appendf(nil, "\n  // %s\n  %q: %s,\n", why, key, value)...)
	return path.Join(Folder, ConfigFile), p.WriteText(ConfigFile, string(edited))
}
