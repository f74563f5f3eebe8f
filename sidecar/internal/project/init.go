package project

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project/detect"
	"autodev/sidecar/internal/repo/disk"
)

var (
	//go:embed defaults/builder.md
	builderRole string
	//go:embed defaults/reviewer.md
	reviewerRole string
	//go:embed defaults/planner.md
	plannerRole string
	//go:embed defaults/config.json.tmpl
	configTemplate string
)

// ErrNoProvider means that Init had no agent program to build a team on.
var ErrNoProvider = errors.New("found none of Claude Code, Codex, Gemini CLI and opencode; `autodev doctor` says how to install one")

// Init writes what .autodev/ lacks, and returns those files' paths from the
// project's folder. It overwrites nothing, and adds nobody to an existing team.
// The builder gets the first available provider, and the reviewer the next.
func (p Project) Init(available []protocol.Provider) (written []string, err error) {
	if err := p.refuseMisnamed(); err != nil {
		return nil, err
	}
	files := Files{GoalFile: ""}
	// Guessing the checks walks the whole project.
	if !disk.Exists(p.UserPath(ConfigFile)) {
		home, _ := os.UserHomeDir() // With none, no credential is proposed.
		if files[ConfigFile], err = defaultConfig(protocol.Config{Checks: detect.TestChecks(p.Root), Sandbox: detect.Sandbox(p.Root, home)}); err != nil {
			return nil, err
		}
	}
	if !p.SetUp() {
		// Such a provider is no use until the user names a program.
		usable := slices.DeleteFunc(slices.Clone(available), protocol.Provider.NeedsCommand)
		if len(usable) == 0 {
			return nil, ErrNoProvider
		}
		files[participantsDir+"/builder.md"] = participantFile(usable[0], true, builderRole)
		files[participantsDir+"/reviewer.md"] = participantFile(usable[1%len(usable)], false, reviewerRole)
	}
	for _, name := range files.names() {
		if disk.Exists(p.UserPath(name)) {
			continue
		}
		if err := p.WriteText(name, files[name]); err != nil {
			return written, err
		}
		written = append(written, path.Join(Folder, name))
	}
	return written, nil
}

func participantFile(provider protocol.Provider, writes bool, role string) string {
	return fmt.Sprintf("---\nprovider: %s\nwrites: %t\n---\n%s", provider, writes, role)
}

func defaultConfig(guessed protocol.Config) (string, error) {
	var config strings.Builder
	parsed := template.Must(template.New(ConfigFile).Funcs(template.FuncMap{"quote": strconv.Quote, "json": json.Marshal}).Parse(configTemplate))
	err := parsed.Execute(&config, guessed)
	return config.String(), err
}

// BuilderRole is a lane's role in a team that has no writer for its provider.
func BuilderRole() string { return builderRole }

// AddLead writes a participant that leads, on the provider and the account of like, and returns its file's path.
func (p Project) AddLead(like protocol.Participant) (string, error) {
	name := participantsDir + "/planner.md"
	if disk.Exists(p.UserPath(name)) {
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
