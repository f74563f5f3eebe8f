package acp

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/profile"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/text"
)

// geminiAsksForLogin begins what Gemini CLI prints before it waits five minutes for a code on stdin.
const geminiAsksForLogin = "Please visit the following URL to authorize"

const logLag, logPoll = 5 * time.Second, 20 * time.Millisecond

var (
	// geminiLoginFault finds in its debug log why it did not use the stored login.
	geminiLoginFault = text.Pattern(`(?:Cached credentials are not valid|ADC credentials verification failed|Failed to load credentials from).*`)
	geminiLoginGone  = text.Pattern(`ENOENT|invalid_(grant|token|client|rapt)|unauthorized_client|No refresh token`)
)

// geminiLogIn keeps Gemini CLI from opening a browser, as it would whenever it
// cannot check a Google login. Only its log tells a lost login from a lost network.
func geminiLogIn(env []string, scratch string) setup {
	log := filepath.Join(scratch, "debug.log")
	profile.Create(log, "")
	extra := setup{env: []string{"NO_BROWSER=true", "GEMINI_DEBUG_LOG_FILE=" + log}, writes: []string{log}}
	// With no way to log in chosen, it takes the key for a new session, but refuses to load one.
	if geminiAuthType(env) == "" && proc.Getenv(withGeminiDotenv(env), "GEMINI_API_KEY") != "" {
		extra.env = append(extra.env, "GEMINI_CLI_AUTH_OVERRIDE=gemini-api-key")
	}
	extra.stuck = func(line []byte) *agent.Failure {
		if !bytes.Contains(line, []byte(geminiAsksForLogin)) {
			return nil
		}
		return geminiLoginFailure(awaitLoginFault(log))
	}
	return extra
}

// awaitLoginFault allows for a log that lags behind what Gemini CLI prints.
func awaitLoginFault(log string) (fault string) {
	for range logLag / logPoll {
		logged, _ := os.ReadFile(log) // Without it, the failure is not classified.
		if fault = geminiLoginFault().FindString(string(logged)); fault != "" {
			break
		}
		time.Sleep(logPoll)
	}
	return fault
}

func geminiLoginFailure(fault string) *agent.Failure {
	switch {
	case fault == "":
		return agent.Failf(agent.Crashed, "Gemini CLI asked for a Google login, and did not say why").WithFix("gemini")
	case geminiLoginGone().MatchString(fault):
		return agent.Failf(agent.LoginNeeded, "Gemini CLI is not logged in. %s", fault).WithFix("gemini")
	}
	return agent.Failf(agent.Outage, "Gemini CLI could not check its Google login. %s", fault)
}

// geminiAuthType is the way to log in that the user's settings choose, if any.
func geminiAuthType(env []string) string {
	var user struct {
		Security struct{ Auth struct{ SelectedType string } }
	}
	agent.ReadSettings(filepath.Join(profile.Dir(protocol.Gemini, env), "settings.json"), &user)
	return user.Security.Auth.SelectedType
}

// withGeminiDotenv adds the variables that Gemini CLI reads from its profile.
func withGeminiDotenv(env []string) []string {
	dotenv, _ := os.ReadFile(filepath.Join(profile.Dir(protocol.Gemini, env), ".env")) // Few have one.
	return slices.Concat(strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(string(dotenv))), env)
}
