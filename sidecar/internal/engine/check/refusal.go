package check

import (
	"context"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/workspace"
)

const (
	// refusedBySandbox is in the problem of each check that the sandbox may have failed.
	refusedBySandbox = ", and the sandbox refused it something"
	maxRefusals      = 5
)

var (
	// proxyRefusal is what programs that do not name the host say of the proxy's answer.
	proxyRefusal = text.Pattern(`(?i)\b403\b|forbidden|tunnel`)
	absolutePath = text.Pattern(`['"‘](/[^'"’]+)['"’]|[\s(=](/[^\s'":,)]+)`)
	// notPermitted is what Landlock and Seatbelt answer. So do a hidden file, and one that is not the user's.
	notPermitted = text.Pattern(`(?i)permission denied|operation not permitted`)
	noConnection = text.Pattern(`(?i)connection refused|ECONNREFUSED|(failed to|couldn't|could not|can't) connect`)
	loopbackPort = text.Pattern(`(?:localhost|127\.0\.0\.1|::1)\D{1,12}(\d{2,5})\b`)
)

// Refusal is the line of a problem, or of a set-up's error, that tells of a refusal by the sandbox. It is empty if none does.
func Refusal(problem string) string {
	if first, _, _ := strings.Cut(problem, "\n"); strings.Contains(first, refusedBySandbox) {
		return first
	}
	return ""
}

// refusals finds what the sandbox kept one command from.
type refusals struct {
	shell workspace.Shell
	dir   string
	// policy is made when it is first needed.
	policy *sandbox.Policy
	mu     sync.Mutex
	hosts  []string
	// seen holds each grant that has been considered, and found those that would help.
	seen  map[rules.Grant]bool
	found []rules.Grant
}

// watchRefusals has shell report each host that it refuses.
func watchRefusals(shell *workspace.Shell, dir string) *refusals {
	r := &refusals{shell: *shell, dir: dir, seen: map[rules.Grant]bool{}}
	shell.Refused = func(host string) {
		r.mu.Lock()
		r.hosts = append(r.hosts, host)
		r.mu.Unlock()
		if r.shell.Refused != nil {
			r.shell.Refused(host)
		}
	}
	return r
}

// explain goes on from the problem of a command that failed, if its log shows a refusal.
func (r *refusals) explain(ctx context.Context, logPath string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = readLog(logPath, func(line string) { r.read(ctx, line) }) // What was read still counts.
	if len(r.found) == 0 {
		return ""
	}
	var keys, actions []string
	items, makeFirst := map[string][]string{}, ""
	for _, grant := range r.found {
		key, item := grant.Setting()
		if grant.IsPath() && !disk.Exists(grant.Value) {
			makeFirst += "create " + item + ", "
		}
		if items[key] == nil {
			keys = append(keys, key)
		}
		items[key], actions = append(items[key], item), append(actions, "`"+grant.Action()+"`")
	}
	for i, key := range keys {
		keys[i] = fmt.Sprintf("%q: [%s]", key, strings.Join(items[key], ", "))
	}
	return fmt.Sprintf("%s. To allow that, %sadd `\"sandbox\": {%s}` to .autodev/config.json and confirm; an agent can post a gate for %s",
		refusedBySandbox, makeFirst, strings.Join(keys, ", "), strings.Join(actions, ", then "))
}

func (r *refusals) read(ctx context.Context, line string) {
	// A host that the output passes over, such as one for telemetry, is not why it failed.
	for _, host := range r.hosts {
		if strings.Contains(line, host) || proxyRefusal().MatchString(line) {
			r.consider(rules.GrantHost, host, func() bool { return true })
		}
	}
	if isReadOnly := strings.Contains(line, "ead-only file system"); isReadOnly || notPermitted().MatchString(line) {
		if paths := absolutePath().FindAllStringSubmatch(line, -1); paths != nil {
			last := paths[len(paths)-1]
			dir := r.pathToWrite(last[1] + last[2])
			r.consider(rules.GrantWrite, dir, func() bool { return r.wouldOpen(dir) && (isReadOnly || r.onlyReads(ctx, dir)) })
		}
	}
	if noConnection().MatchString(line) {
		// The digits of the address in "localhost (127.0.0.1), port 5432" are no port.
		for _, match := range loopbackPort().FindAllStringSubmatch(strings.ReplaceAll(line, "127.0.0.1", "localhost"), -1) {
			r.consider(rules.GrantPort, match[1], func() bool { return r.listensOutside(ctx, match[1]) })
		}
	}
}

func (r *refusals) consider(kind, value string, helps func() bool) {
	grant := rules.Grant{Kind: kind, Value: value}
	if r.seen[grant] || len(r.found) == maxRefusals {
		return
	}
	r.seen[grant] = true
	if _, ok := rules.GrantIn(grant.Action()); ok && helps() {
		r.found = append(r.found, grant)
	}
}

// pathToWrite is the path if it exists, and else the nearest folder above it that
// does. Where that is too much to open, as a home is, it is the first name below.
func (r *refusals) pathToWrite(path string) string {
	below := ""
	for path = filepath.Clean(path); !disk.Exists(path) && path != filepath.Dir(path); {
		path, below = filepath.Dir(path), filepath.Base(path)
	}
	if path = disk.RealPathOr(path); workspace.Grantable(r.shell.Run, path, true) != nil || path == disk.RealPathOr(proc.Home(r.shell.Env)) {
		return filepath.Join(path, below)
	}
	return path
}

// wouldOpen is false for what no setting opens: AutoDev's folder, and git's config and hooks.
func (r *refusals) wouldOpen(path string) bool {
	return workspace.Grantable(r.shell.Run, path, true) == nil && !slices.Contains(strings.Split(path, "/"), ".git")
}

func (r *refusals) onlyReads(ctx context.Context, path string) bool {
	if r.policy == nil {
		r.policy = r.shell.Policy(ctx, r.dir, true)
	}
	return r.policy != nil && r.policy.OnlyReads(path)
}

func (r *refusals) listensOutside(ctx context.Context, port string) bool {
	if number, _ := strconv.Atoi(port); slices.Contains(r.shell.Allowed.Ports, number) {
		return false
	}
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", net.JoinHostPort("localhost", port))
	return err == nil && conn.Close() == nil
}
