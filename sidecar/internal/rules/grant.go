package rules

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
)

// Grant opens the sandbox to one thing. A gate asks for it with the action "allow KIND VALUE".
type Grant struct{ Kind, Value string }

// The kinds of grant.
const (
	GrantHost   = "host"
	GrantPort   = "port"
	GrantRead   = "read"
	GrantWrite  = "write"
	GrantSocket = "socket"
	GrantEnv    = "env"
)

// ErrGrantForm refuses an action that begins like a grant, and is none.
var ErrGrantForm = errors.New("ask for one thing, as `allow host NAME` (with no https:// or path), `allow port N` (for localhost), " +
	"`allow read PATH`, `allow write PATH`, `allow socket PATH` (absolute, or from ~) or `allow env NAME`")

var (
	grantAction = text.Pattern(`^(?i:allow) +(\w+) +(\S.*)$`)
	grantPath   = text.Pattern(`^(/|~$|~/)\PC*$`)
	grantValues = map[string]func() *regexp.Regexp{
		GrantHost: text.Pattern(`^(\*\.)?[\w-]+(\.[\w-]+)*(:\d+)?$`), GrantPort: text.Pattern(`^[1-9]\d*$`),
		GrantRead: grantPath, GrantWrite: grantPath, GrantSocket: grantPath, GrantEnv: text.Pattern(`^[A-Za-z_]\w*$`),
	}
	loopbackHost = text.Pattern(`^(?i:localhost|127(\.\d+){3}|0\.0\.0\.0)(:\d+)?$`)
)

// AsksForGrant reports whether an action is meant as a grant, well-formed or not.
func AsksForGrant(action string) bool {
	return strings.EqualFold(append(strings.Fields(action), "")[0], "allow")
}

// GrantIn reads a gate's action as a grant.
func GrantIn(action string) (grant Grant, ok bool) {
	parts := grantAction().FindStringSubmatch(action)
	if parts == nil {
		return Grant{}, false
	}
	grant = Grant{strings.ToLower(parts[1]), parts[2]}
	if value := grantValues[grant.Kind]; value == nil || !value().MatchString(grant.Value) || grant.Kind == GrantHost && loopbackHost().MatchString(grant.Value) {
		return Grant{}, false
	}
	_, err := strconv.ParseUint(grant.Value, 10, 16)
	return grant, grant.Kind != GrantPort || err == nil
}

// Action is how a gate asks for it.
func (g Grant) Action() string { return "allow " + g.Kind + " " + g.Value }

// IsPath reports whether its value names a file or a folder.
func (g Grant) IsPath() bool {
	return g.Kind == GrantRead || g.Kind == GrantWrite || g.Kind == GrantSocket
}

// Setting is the key under "sandbox" in the config that allows the same, and the item for its list, as JSON.
func (g Grant) Setting() (key, item string) {
	switch key = g.Kind; g.Kind {
	case GrantPort:
		return "ports", g.Value
	case GrantHost, GrantSocket:
		key += "s"
	}
	quoted, _ := json.Marshal(g.Value) // a string always encodes
	return key, string(quoted)
}

// Sandbox is what it adds to the defaults.
func (g Grant) Sandbox() (allowed protocol.Sandbox) {
	key, item := g.Setting()
	_ = json.Unmarshal(fmt.Appendf(nil, "{%q:[%s]}", key, item), &allowed) // GrantIn has checked the value
	return allowed
}

// Granted is what a verdict on an action opens the sandbox to. Only the user's does.
func Granted(action string, verdict protocol.Verdict) (_ protocol.Sandbox, isGrant bool) {
	grant, isGrant := GrantIn(action)
	if !isGrant || !verdict.Approved || verdict.By != protocol.User {
		return protocol.Sandbox{}, isGrant
	}
	return grant.Sandbox(), true
}
