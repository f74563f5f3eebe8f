package toolchains

import (
	"strings"

	"autodev/sidecar/internal/text"
)

var (
	mirrorVariable = text.Pattern(`(?i)^(GOPROXY|GOSUMDB|(p?npm|bun)_config_(.*registry|disturl)|YARN_(NPM_)?REGISTRY(_SERVER)?|COREPACK_NPM_REGISTRY|` +
		`(PIP|UV)_(\w*INDEX(_URL)?|FIND_LINKS)|POETRY_\w+_URL|CARGO_REGISTRIES_\w+_INDEX|MVNW_REPOURL|PLAYWRIGHT_DOWNLOAD_HOST)$`)
	address = text.Pattern(`https?://[^\s"'<>,|)]+`)
	// login is the part of an address that says who asks.
	login   = text.Pattern(`(https?://)[^/\s"']+@`)
	comment = text.Pattern(`(?m)^\s*([#;]|// ).*|(?s:<!--.*?-->)`)
	// mirrorKey is the end of the text before a mirror's address. A proxy is none, as it leads anywhere.
	mirrorKey = text.Pattern(`(?i)(registry\w*|index|links|url|uri|mirror|repo\w*|maven|goproxy|gosumdb=\S+)\W*(sparse\+)?$`)
	otherKey  = text.Pattern(`(?i)(author|[^o]proxy|^proxy)[\w.-]*\W*$`)
)

// allowMirrorVariables keeps one that holds a password, less that. Were it dropped, the
// tool would ask the public registry for the names of private packages.
func (b *builder) allowMirrorVariables() {
	for _, variable := range b.Env {
		name, value, _ := strings.Cut(variable, "=")
		if !mirrorVariable().MatchString(name) {
			continue
		}
		for _, mirror := range address().FindAllString(withoutLogins(value), -1) {
			b.policy.AllowURL(mirror)
		}
		if login().MatchString(value) && !b.allowsVariable(name) {
			b.set(name, withoutLogins(value))
		}
	}
}

func withoutLogins(text string) string { return login().ReplaceAllString(text, "$1") }

// allowMirrorsIn reads a file of settings in any of the tools' formats.
func (b *builder) allowMirrorsIn(settings string) {
	settings = withoutLogins(comment().ReplaceAllString(settings, ""))
	isMirror, end := false, 0
	for _, at := range address().FindAllStringIndex(settings, -1) {
		// With no word since the last address, this is the next of a list.
		if before := settings[end:at[0]]; strings.Trim(before, "\"',| \t\r\n") != "" {
			isMirror = mirrorKey().MatchString(before) && !otherKey().MatchString(before)
		}
		// Maven blocks a repository by a mirror at 0.0.0.0.
		if end = at[1]; isMirror && settings[at[0]:end] != "http://0.0.0.0/" {
			b.policy.AllowURL(settings[at[0]:end])
		}
	}
}
