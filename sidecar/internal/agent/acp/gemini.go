package acp

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/pelletier/go-toml/v2"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/profile"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/text"
)

//go:embed gemini_policy.toml
var geminiPolicy string

var (
	geminiShellDir = text.Pattern(`(?s)^\[in (.*?)\](?: \(| \[background\]$|$)`)
	geminiPost     = text.Pattern(`^(post|verdict|write_packet)\(`)
)

// Gemini drives Gemini CLI.
func Gemini() Provider {
	return Provider{
		cli:       agent.CLI{Name: "Gemini CLI", Program: "gemini", Install: "npm install -g @google/gemini-cli"},
		serveArgs: []string{"--acp"}, loginCommand: "gemini",
		configure: configureGemini, logIn: geminiLogIn, needs: geminiNeeds, interpret: interpretGemini, saveTime: 500 * time.Millisecond,
		needsNoLogin: func(env []string) bool { return proc.Getenv(env, "GEMINI_API_KEY") != "" },
		modelByFlag:  true, forgetsWhenCancelled: true, limitsEachModel: true, keepsChats: true,
	}
}

// configureGemini gives the policies an administrator's rank, so that no allow
// rule of the user's or the repository's lets a command by.
func configureGemini(turn agent.Turn, scratch string) (setup, error) {
	policy := geminiPolicy + geminiRulesForTrusted(turn)
	err := errors.Join(
		os.WriteFile(filepath.Join(scratch, "autodev.toml"), []byte(policy), 0o600),
		copyGeminiRules(filepath.Join(profile.Dir(protocol.Gemini, turn.Env), "policies"), scratch),
	)
	extra := geminiLogIn(turn.Env, cmp.Or(turn.Private, scratch)) // Its log has what the session saw.
	extra.args = []string{"--approval-mode=default", "--admin-policy=" + scratch}
	// In a folder that it does not trust, it leaves out AutoDev's tools in silence.
	extra.env = append(extra.env, "GEMINI_CLI_TRUST_WORKSPACE=true")
	for _, dir := range turn.ReadDirs {
		// It opens no session if one is missing, and reads a comma as the end of a path.
		if _, err := os.Stat(dir); err == nil && !strings.Contains(dir, ",") {
			extra.args = append(extra.args, "--include-directories="+dir)
		}
	}
	if turn.Model != "" {
		extra.args = append(extra.args, "--model="+turn.Model)
	}
	return extra, err
}

// copyGeminiRules raises the user's rules to the same rank, so that what they deny stays denied.
func copyGeminiRules(from, to string) error {
	entries, err := os.ReadDir(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".toml") {
			continue
		}
		path := filepath.Join(from, entry.Name())
		rules, err := askingGeminiRules(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := os.WriteFile(filepath.Join(to, "user-"+entry.Name()), rules, 0o600); err != nil {
			return err
		}
	}
	return err
}

// askingGeminiRules returns a file's rules in their order, changed to ask where they allowed.
func askingGeminiRules(path string) ([]byte, error) {
	data, _, err := disk.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file struct {
		Rule []map[string]any `toml:"rule"`
	}
	if err := toml.Unmarshal([]byte(text.Decode(data)), &file); err != nil {
		return nil, err
	}
	for _, rule := range file.Rule {
		priority, _ := rule["priority"].(int64)
		rule["priority"] = min(priority+2, 997)
		if rule["decision"] == "deny" {
			continue
		}
		if rule["decision"] == "allow" && rule["mcpName"] != nil {
			rule["toolAnnotations"] = map[string]bool{"readOnlyHint": true} // The rest need a gate.
			continue
		}
		rule["decision"] = "ask_user"
		if rule["argsPattern"] == nil && rule["commandPrefix"] == nil && rule["commandRegex"] == nil {
			rule["argsPattern"] = "."
		}
	}
	return toml.Marshal(file)
}

// interpretGemini reads a command from its title, which is the whole line, and its folder from its note.
func interpretGemini(c *call) {
	var meta struct {
		Gemini struct {
			MCP struct {
				Server string `json:"server_name"`
				Tool   string `json:"tool_name"`
			}
		} `json:"gemini-cli"`
	}
	_ = json.Unmarshal(c.meta, &meta) // Only a server's tool has any.
	c.serverTool = agent.ServerTool{Server: meta.Gemini.MCP.Server, Name: meta.Gemini.MCP.Tool}
	// A title leaves out the tool's server, but AutoDev's own tools start without asking.
	if match := geminiPost().FindStringSubmatch(c.title); match != nil && c.kind == sdk.ToolKindOther && c.status == sdk.ToolCallStatusInProgress {
		c.ownTool = match[1]
	}
	if c.kind != sdk.ToolKindExecute {
		return
	}
	c.command = c.title
	if match := geminiShellDir().FindStringSubmatch(c.note); match != nil {
		c.dir = match[1]
	}
}
