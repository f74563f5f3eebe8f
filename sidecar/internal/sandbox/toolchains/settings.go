package toolchains

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/secret"
	"autodev/sidecar/internal/text"
)

// secretKey is how the name of a setting that holds a credential ends.
const secretKey = `(?:token|password|passwd|pass|pwd|passphrase|secret|key|_auth|authident|extraheader|credentials)`

var (
	// secretSetting takes in a value that goes on after a backslash. Yarn 1 has only a space before its quotes.
	secretSetting = text.Pattern(`(?i)(` + secretKey + `"?)(?:([ \t]*(?:=|:[ \t])[ \t]*)("[^"\n]*"|'[^'\n]*'|(?:\\\r?\n|[^\r\n<]|<[^/\r\n])*)|([ \t]+)("[^"\n]*"|'[^'\n]*'))`)
	secretElement = text.Pattern(`(?is)<servers>.*?</servers>|<[\w.-]*` + secretKey + `>[^<]*</[\w.-]+>`)
	// proxySetting would send a tool past the sandbox's proxy, to one that it cannot reach.
	proxySetting = text.Pattern(`(?im)^[ \t]*(proxy|systemProp\.https?\.proxy\w+)[ \t]*=.*|(?s:<proxies>.*?</proxies>)`)
	// reference is a value that the tool takes from a variable.
	reference = text.Pattern(`^["']?\$\{?(\w+)[-:?]*\}?["']?$`)
)

// cleanSettings allows the mirrors in the user's files, and takes the credentials out of them.
func (b *builder) cleanSettings() {
	// Not every system can replace a file, so a tool that can be is pointed at the copy.
	for variable, paths := range map[string][]string{
		"GOENV":                 {b.goEnvFile()},
		"npm_config_userconfig": {b.at("npm_config_userconfig", b.inHome(".npmrc"))},
		"PIP_CONFIG_FILE":       {b.inHome(".pip/pip.conf"), b.inConfig("pip/pip.conf"), b.native("Application Support/pip/pip.conf", ""), b.at("PIP_CONFIG_FILE")},
	} {
		for _, path := range paths {
			if before, after := b.clean(path); before != after {
				b.set(variable, b.keep("settings", after, 0o400))
			}
		}
	}
	if before, after := b.clean(b.inHome(".m2/settings.xml")); before != after && !strings.Contains(b.Settings, " ") {
		b.extend("MAVEN_ARGS", "--settings "+b.keep("settings.xml", after, 0o400))
	}
	b.allowMirrorsIn(readText("/etc/maven/settings.xml"))
	poetry := b.at("POETRY_CONFIG_DIR", b.native("Application Support/pypoetry", b.inConfig("pypoetry")))
	for _, path := range []string{
		"/etc/npmrc", "/usr/etc/npmrc", "/usr/local/etc/npmrc", b.at("npm_config_globalconfig"), "/etc/pip.conf", "/etc/uv/uv.toml",
		b.inHome(".yarnrc"), b.inHome(".yarnrc.yml"), b.inHome(".bunfig.toml"), b.inConfig(".bunfig.toml"), b.native("Preferences/pnpm/rc", b.inConfig("pnpm/rc")),
		b.at("UV_CONFIG_FILE", b.inConfig("uv/uv.toml")), filepath.Join(poetry, "config.toml"), filepath.Join(poetry, "auth.toml"),
	} {
		b.clean(path)
	}
	b.policy.Hide = append(b.policy.Hide, filepath.Join(b.at("XDG_DATA_HOME", b.inHome(".local/share")), "uv", "credentials"))
}

// clean allows the mirrors that a file names, and returns its text outside the sandbox and inside.
func (b *builder) clean(path string) (before, after string) {
	before = readText(path)
	b.allowMirrorsIn(before)
	return before, b.replace(path, before)
}

// replace has the sandbox show a file without its credentials, unless the user has allowed it.
func (b *builder) replace(path, before string) (after string) {
	if before == "" || b.allowsFile(path) {
		return before
	}
	if after = b.withoutCredentials(before); after != before {
		b.policy.Replace[path] = []byte(after)
	}
	return after
}

// withoutCredentials leaves each such setting empty, since a build may fail on one that is missing.
func (b *builder) withoutCredentials(text string) string {
	text = withoutLogins(proxySetting().ReplaceAllString(secretElement().ReplaceAllString(text, ""), ""))
	text = secretSetting().ReplaceAllStringFunc(text, func(setting string) string {
		parts := secretSetting().FindStringSubmatch(setting)
		key, value := parts[1]+parts[2]+parts[4], parts[3]+parts[5]
		if variable := reference().FindStringSubmatch(value); value == "" || variable != nil && b.allowsVariable(variable[1]) {
			return setting
		} else if value[0] != '\'' && strings.Count(strings.ReplaceAll(value, `\"`, ""), `"`)%2 == 1 {
			return key + `"` // It is inside a quoted command, such as a credential helper of git's.
		} else if strings.ContainsAny(value[:1], `"'`) || strings.Contains(parts[2], ":") {
			return key + `""`
		}
		return key
	})
	for _, span := range slices.Backward(secret.Find(text)) {
		text = text[:span.Start] + text[span.End:]
	}
	return text
}

func (b *builder) withholds(variable, value string) bool {
	return value != "" && !b.allowsVariable(variable) && secret.IsVariable(variable, value)
}

// keep stores a file for the tools to read. Its folder is named after its text, so no launch changes another's.
func (b *builder) keep(name, text string, mode os.FileMode) (path string) {
	path = filepath.Join(b.Settings, fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))), name)
	if _, err := os.Stat(path); err != nil && journal.MkdirAll(filepath.Dir(path)) == nil {
		_ = journal.WriteFile(path, []byte(text), mode) // The tool says so if it is missing.
	}
	return path
}
