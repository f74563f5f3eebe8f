package secret

import (
	"path"
	"slices"
	"strings"

	"autodev/sidecar/internal/text"
)

// minValueBytes keeps a flag such as USE_TOKEN=true from masking a common word.
const minValueBytes = 8

var (
	// describes matches the name of a setting that is about a secret, or is an id.
	describes = text.Pattern(`(?i)(^|[_.-])(NAME|IDS?|FILE|PATH|DIR|MODE|TYPE|METHOD|DOMAIN|HOST|USER(NAME)?|EMAIL|PROVIDER|HEADER|HELPER|SOCK|` +
		`ALGORITHM|ISSUER|AUDIENCE|SCOPES?|REGION|TTL|TIMEOUT|SHA\d*|HASH|DIGEST|COMMIT|REVISION|VERSION|TAG|BUCKET|ADDRESS)$`)
	// plainValue matches a word, a number, a place on the disk and a placeholder.
	plainValue = text.Pattern(`^([A-Za-z][a-z]{0,15}|[\d.:]+[a-z]{0,2}|(~|\.{1,2}|[A-Za-z]:)[/\\].*|[$<{%].*)$|(?i:change.?me|your[_ -]|example|placeholder|xxxx)`)
	base64Line = text.Pattern(`^[A-Za-z0-9+/=]{32,}$`)
	// setting matches a name and its value in the syntax of a shell, JSON, YAML, TOML or INI.
	setting = text.Pattern(`([A-Za-z_][\w.-]*)["']?[ \t]*[=:][ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'{\[]\S*))`)
)

// valuesOf picks what is secret of a variable's value. Of an address with a password, that is the password.
func valuesOf(name, value string) (values []string) {
	for _, span := range Find(value) {
		values = append(values, value[span.Start:span.End])
	}
	if m := passwordInURL().FindStringSubmatch(value); m != nil {
		return append(values, unlessPlain(m[1])...)
	}
	if strings.Contains(value, "://") && !looksRandom(value) {
		return values
	}
	if isSecretName(name) && !describes().MatchString(name) {
		values = append(values, unlessPlain(value)...)
	}
	return values
}

func unlessPlain(values ...string) []string {
	return slices.DeleteFunc(values, func(value string) bool {
		isFolder := strings.HasPrefix(value, "/") && (!base64Line().MatchString(value) || !looksRandom(value))
		return isFolder || plainValue().MatchString(value)
	})
}

// HoldsSettings reports whether a file's name says that it holds one machine's settings or credentials.
func HoldsSettings(name string) bool {
	extensions := []string{".json", ".yml", ".yaml", ".toml", ".ini", ".properties", ".conf", ".cfg", ".tfvars", ".vars"}
	return Named(name) || slices.Contains(extensions, path.Ext(name)) || strings.HasSuffix(name, "rc") || strings.HasPrefix(name, "credentials")
}

// valuesIn picks the secrets of a file that git does not hold.
func valuesIn(file, text string) (values []string) {
	for _, span := range sure(text, find(file, text)) {
		values = append(values, text[span.Start:span.End])
	}
	name := path.Base(file)
	if !HoldsSettings(name) {
		return values
	}
	if whole := strings.TrimSpace(text); Named(name) && !strings.ContainsAny(whole, " \n") && !setting().MatchString(whole) {
		values = append(values, unlessPlain(whole)...)
	}
	for _, m := range setting().FindAllStringSubmatch(text, -1) {
		key, value := m[1], m[2]+m[3]+m[4]
		switch {
		case IsEnvFile(name) && !describes().MatchString(key) && looksRandom(value) && !strings.ContainsAny(value, ":. "):
			values = append(values, unlessPlain(value)...)
		case IsEnvFile(name) || Named(name) || meansSecret().MatchString(key) || passwordInURL().MatchString(value):
			values = append(values, valuesOf(key, value)...)
		}
	}
	return values
}
