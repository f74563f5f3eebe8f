package claude

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os/exec"
	"strings"

	"autodev/sidecar/internal/agent"
)

const (
	installCommand = "npm install -g @anthropic-ai/claude-code"
	loginCommand   = "claude auth login"
	doctorCommand  = "claude doctor"
)

func startFailure(program []string, err error) *agent.Failure {
	switch {
	case len(program) == 0 && errors.Is(err, exec.ErrNotFound):
		return &agent.Failure{Kind: agent.NotInstalled, Message: "Claude Code is not installed: there is no claude on PATH", Fix: installCommand}
	case len(program) > 0 && (errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)):
		return &agent.Failure{Kind: agent.NotInstalled, Message: fmt.Sprintf("the participant's command for Claude Code was not found: %v", err)}
	}
	return &agent.Failure{Kind: agent.Crashed, Message: fmt.Sprintf("Claude Code could not be started: %v", err)}
}

func exitFailure(code int, stderr string) *agent.Failure {
	message := fmt.Sprintf("Claude Code stopped early, with exit code %d", code)
	if stderr != "" {
		message += ": " + stderr
	}
	return &agent.Failure{Kind: agent.Crashed, Message: message, Fix: doctorCommand}
}

func resultFailure(result resultEvent, apiError, keySource string) *agent.Failure {
	failure := &agent.Failure{
		Kind:    classify(result, apiError),
		Message: cmp.Or(result.Result, strings.Join(result.Errors, "; "), "Claude Code failed, and gave no reason"),
	}
	switch {
	case failure.Kind != agent.LoginNeeded, apiError == "billing_error":
	case keySource == "ANTHROPIC_API_KEY", keySource == "apiKeyHelper":
		// Such a key wins over a login, so logging in would mend nothing.
		failure.Message += " (the key comes from " + keySource + ")"
	default:
		failure.Fix = loginCommand
	}
	return failure
}

func classify(result resultEvent, apiError string) agent.FailureKind {
	switch {
	case result.TerminalReason == "prompt_too_long", result.TerminalReason == "blocking_limit":
		return agent.ContextOverflow
	case result.APIError == "no_credential", apiError == "authentication_failed", apiError == "billing_error",
		result.APIErrorStatus == http.StatusUnauthorized:
		return agent.LoginNeeded
	case result.APIError == "usage_limit_reached", apiError == "rate_limit":
		return agent.UsageLimit
	case apiError == "server_error", apiError == "overloaded", result.APIErrorStatus >= http.StatusInternalServerError:
		return agent.Outage
	}
	return agent.Crashed
}
