package acp

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tailscale/hujson"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/text"
)

const (
	opencodeInlineConfig = "OPENCODE_CONFIG_CONTENT"
	// opencodePassword guards its HTTP server, through which any process could otherwise prompt it and answer its requests.
	opencodePassword = "OPENCODE_SERVER_PASSWORD"
	// opencodeAgent is defined for the turn, because an agent's rules come after all others, and the last match wins.
	opencodeAgent = "autodev"
)

var unfitForOpencode = text.Pattern(`[^a-zA-Z0-9_-]`)

// Opencode drives opencode.
func Opencode() Provider {
	return Provider{
		cli: agent.CLI{Name: "opencode", Program: "opencode", Install: "npm install -g opencode-ai"},
		// It serves HTTP too, wherever the user's settings say unless these flags outrank them.
		serveArgs:    []string{"acp", "--hostname=127.0.0.1", "--port=0", "--no-mdns"},
		loginCommand: "opencode auth login",
		configure:    configureOpencode,
		needs:        opencodeNeeds,
		interpret:    interpretOpencode,
		// Some of its models need none, and it names a missing one only when prompted.
		needsNoLogin: func([]string) bool { return true },
		// It counts a request only after a snapshot of the checkout.
		saveTime:  2 * time.Second,
		asksEarly: true, stopsAtRefusal: true, limitsEachModel: true, hasPlugin: true,
	}
}

// interpretOpencode knows a request to leave the checkout by its kind, which is not its call's.
// For a command or an edit, one about the deed itself comes next.
func interpretOpencode(c *call) {
	leaves := c.kind == sdk.ToolKindOther && c.beganAs != ""
	if leaves {
		c.kind = c.beganAs
	}
	c.preamble = leaves && (c.kind == sdk.ToolKindExecute || c.edits())
}

func configureOpencode(turn agent.Turn, scratch string) (setup, error) {
	configs, err := opencodeConfigs(turn)
	if err != nil {
		return setup{}, err
	}
	readable := map[string]string{}
	for _, dir := range turn.ReadDirs {
		readable[filepath.Join(dir, "*")] = "allow"
	}
	servers, permission := opencodeServerRules(configs)
	maps.Copy(permission, map[string]any{
		"bash": askingRules(configs, "bash"), "edit": askingRules(configs, "edit"),
		"external_directory":        readable,
		agent.ToolServerName + "_*": "allow",
		// A subagent's requests do not come over ACP, and nobody is at the terminal.
		"task": "deny", "question": "deny",
	})
	inline := configs[len(configs)-1]
	err = errors.Join(
		put(&inline, "/default_agent", opencodeAgent),
		put(&inline, "/agent/"+opencodeAgent, map[string]any{"mode": "primary", "permission": permission}),
		// A refusal must end the prompt, so that the next can give its reason.
		put(&inline, "/experimental/continue_loop_on_deny", false),
		put(&inline, "/experimental/mcp_timeout", agent.ToolTimeout.Milliseconds()),
		addOpencodePlugin(&inline, scratch),
	)
	if turn.Sandbox != nil {
		err = errors.Join(err, put(&inline, "/snapshot", false)) // Their folder is protected.
	}
	inline.Minimize()
	return setup{
		servers: servers, env: []string{opencodeInlineConfig + "=" + inline.String(), opencodePassword + "=" + rand.Text()},
		stuck: func(line []byte) *agent.Failure { return opencodeRetry(turn, line) },
	}, err
}

// put sets a value in a config, and keeps the order of the rest, which matters to opencode.
func put(config *hujson.Value, pointer string, value any) error {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	var patch []operation
	if parent := pointer[:strings.LastIndexByte(pointer, '/')]; config.Find(parent) == nil {
		patch = append(patch, operation{"add", parent, struct{}{}})
	}
	text, err := json.Marshal(append(patch, operation{"add", pointer, value}))
	if err != nil {
		return err
	}
	return config.Patch(text)
}

// opencodeConfigPaths lists where the user's configs may be, in opencode's order.
func opencodeConfigPaths(turn agent.Turn) []string {
	in := func(dirs ...string) (paths []string) {
		for _, dir := range dirs {
			if dir != "" {
				paths = append(paths, filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc"))
			}
		}
		return paths
	}
	var project, hidden []string
	for dir := turn.Dir; ; dir = filepath.Dir(dir) {
		project, hidden = append(in(dir), project...), append(hidden, in(filepath.Join(dir, ".opencode"))...)
		if disk.Exists(filepath.Join(dir, ".git")) || dir == filepath.Dir(dir) {
			break
		}
	}
	home := proc.Home(turn.Env)
	global := xdgDir(turn.Env, "XDG_CONFIG_HOME", ".config")
	return slices.Concat([]string{filepath.Join(global, "config.json")}, in(global), []string{proc.Getenv(turn.Env, "OPENCODE_CONFIG")},
		project, hidden, in(filepath.Join(home, ".opencode"), proc.Getenv(turn.Env, "OPENCODE_CONFIG_DIR")))
}

// opencodeConfigs reads those that exist. The inline one is always there, and last.
func opencodeConfigs(turn agent.Turn) ([]hujson.Value, error) {
	var configs []hujson.Value
	for _, path := range opencodeConfigPaths(turn) {
		data, _, err := disk.ReadFile(path)
		source := strings.TrimSpace(text.Decode(data))
		if errors.Is(err, fs.ErrNotExist) || err == nil && source == "" {
			continue
		}
		config, parseErr := hujson.Parse([]byte(source + "\n"))
		if err = cmp.Or(err, parseErr); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		configs = append(configs, config)
	}
	inline, err := hujson.Parse([]byte(cmp.Or(proc.Getenv(turn.Env, opencodeInlineConfig), "{}")))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", opencodeInlineConfig, err)
	}
	return append(configs, inline), nil
}

// opencodeServerRules has it ask about every tool of the user's MCP servers, as it passes on no read-only mark.
func opencodeServerRules(configs []hujson.Value) (servers []string, rules map[string]any) {
	rules = map[string]any{}
	var named []string
	for _, config := range configs {
		for _, server := range membersOf(config.Find("/mcp")) {
			servers = append(servers, unfitForOpencode().ReplaceAllString(nameOf(server), "_"))
		}
		for _, rule := range slices.Concat(membersOf(config.Find("/tools")), membersOf(config.Find("/permission"))) {
			named = append(named, nameOf(rule))
		}
	}
	for _, server := range servers {
		// A rule for one tool sorts after this one, and so outranks it.
		for _, tool := range append(named, server+"_*") {
			if strings.HasPrefix(tool, server+"_") {
				rules[tool] = askingRules(configs, tool)
			}
		}
	}
	return servers, rules
}

// askingRules repeats the user's rules for a tool in their order, changed to ask where they allowed.
func askingRules(configs []hujson.Value, tool string) json.RawMessage {
	var rules hujson.Object
	add := func(pattern string, action hujson.ValueTrimmed) {
		if literal, ok := action.(hujson.Literal); !ok || literal.String() != "deny" {
			action = hujson.String("ask")
		}
		rules.Members = slices.DeleteFunc(rules.Members, func(rule hujson.ObjectMember) bool { return nameOf(rule) == pattern })
		rules.Members = append(rules.Members, hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(pattern)}, Value: hujson.Value{Value: action}})
	}
	covers := func(member hujson.ObjectMember) bool {
		matches, _ := path.Match(nameOf(member), tool)
		return matches
	}
	add("*", nil)
	for _, config := range configs {
		for _, enabled := range membersOf(config.Find("/tools")) {
			if on, ok := enabled.Value.Value.(hujson.Literal); ok && covers(enabled) {
				add("*", hujson.String(map[bool]string{false: "deny"}[on.Bool()]))
			}
		}
		for _, permission := range membersOf(config.Find("/permission")) {
			if covers(permission) {
				for _, rule := range membersOf(&permission.Value) {
					add(nameOf(rule), rule.Value.Value)
				}
			}
		}
	}
	return hujson.Value{Value: &rules}.Pack()
}

// membersOf reads a bare action, such as "deny", as one for "*".
func membersOf(value *hujson.Value) []hujson.ObjectMember {
	if value == nil {
		return nil
	}
	if object, ok := value.Value.(*hujson.Object); ok {
		return object.Members
	}
	return []hujson.ObjectMember{{Name: hujson.Value{Value: hujson.String("*")}, Value: *value}}
}

func nameOf(member hujson.ObjectMember) string {
	name, _ := member.Name.Value.(hujson.Literal)
	return name.String()
}
