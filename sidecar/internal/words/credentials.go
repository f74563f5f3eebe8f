package words

import (
	"fmt"
	"strings"

	"autodev/shared/protocol"
)

// Credential says where one is.
func Credential(c protocol.Credential) string {
	switch {
	case c.Path == "":
		return fmt.Sprintf("the message of commit %.7s (%s)", c.Commit, c.Rule)
	case c.Commit == "":
		return fmt.Sprintf("%q, not committed yet (%s)", c.Path, c.Rule)
	}
	return fmt.Sprintf("%q in commit %.7s (%s)", c.Path, c.Commit, c.Rule)
}

// ShownCredentials is how many one message names.
const ShownCredentials = 20

// Credentials lists the first of them, a line each.
func Credentials(all []protocol.Credential) string {
	var lines []string
	for _, c := range all[:min(len(all), ShownCredentials)] {
		lines = append(lines, "- "+Credential(c))
	}
	if more := len(all) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// LetsCredentialsGo begins the text of a gate whose approval would do that. Their list follows.
const LetsCredentialsGo = "Approving this also lets a credential land and leave this machine:\n"
