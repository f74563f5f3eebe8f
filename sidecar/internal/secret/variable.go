package secret

import (
	"autodev/sidecar/internal/text"
)

var (
	secretName = text.Pattern(`(?i)TOKEN($|_)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|COOKIE|(^|_)(KEY|PASS|PAT|AUTH|DSN|WEBHOOK)($|_)|.PWD$`)
	// plainName holds the exceptions, whose values are names or folders.
	plainName = text.Pattern(`^(GIT_CONFIG_KEY_\d+|OLDPWD)$`)
	// passwordInURL matches an address such as postgres://me:hunter2@db.
	passwordInURL = text.Pattern(`://[^/@\s:]*:([^/@\s]+)@`)
)

// IsVariable reports whether a variable of the environment holds a secret, by its name or by its value.
func IsVariable(name, value string) bool {
	return isSecretName(name) || passwordInURL().MatchString(value) || len(Find(value)) > 0
}

func isSecretName(name string) bool {
	return secretName().MatchString(name) && !plainName().MatchString(name)
}

// ForgeTokens names the variables that hold the user's login to a forge.
var ForgeTokens = []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
