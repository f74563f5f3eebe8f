package claude

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/text"
)

const (
	loginCommand = "claude auth login"
	// serverBusy is how Claude Code tells a subscriber that a 429 was for everyone.
	serverBusy = "not your usage limit"
	// refreshBusy begins its message for a login that is sound, but could not be renewed just now.
	refreshBusy  = "Failed to refresh OAuth token"
	tokenExpired = "OAuth token has expired"
)

// spendLimit matches the API's refusal of a key that has reached its owner's monthly limit. It is a plain 400.
var spendLimit = text.Pattern(`API usage limits\. You will regain access on (\S+ at \S+) UTC`)

// failureOf explains a result that is an error.
func (c *conversation) failureOf(result resultEvent) *agent.Failure {
	failure := &agent.Failure{
		Kind:    agent.Crashed,
		Message: cmp.Or(result.Result, strings.Join(result.Errors, "; "), "Claude Code failed, and gave no reason"),
	}
	// Claude Code names a cause in three places, and no name has two meanings.
	is := func(causes ...string) bool {
		return slices.Contains(causes, result.TerminalReason) || slices.Contains(causes, result.APIError) || slices.Contains(causes, c.apiError)
	}
	status, regained := result.APIErrorStatus, spendLimit().FindStringSubmatch(result.Result)
	switch {
	case is("prompt_too_long", "blocking_limit", "rapid_refill_breaker", "max_output_tokens", "image_error",
		"tool_history_mismatch", "malformed_tool_use_exhausted", "request_too_large", "empty_completion", "conversation_ended"):
		failure.Kind = agent.ContextOverflow
	case is("computer_slept", "connection_failed", "request_timeout", "stream_idle_timeout", "no_response", "unexpected_response",
		"network_edge_blocked"), strings.HasPrefix(result.Result, refreshBusy):
		failure.Kind = agent.Outage
	case is("request_forbidden", "oauth_refresh_store_refused"):
		// These come as a failed login, but the login is intact, and a firewall or a locked keychain may let it by later.
	case strings.Contains(result.Result, tokenExpired) && c.overridingCredential() == "":
		failure.Fix = loginCommand // It could not reach the server that renews the login. A refusal there has other words.
	case is("no_credential", "authentication_failed"), status == http.StatusUnauthorized:
		failure.Kind, failure.Fix = agent.LoginNeeded, loginCommand
		if source := c.overridingCredential(); source != "" {
			failure.Message, failure.Fix = failure.Message+" (the key comes from "+source+")", ""
		}
	case is("billing_error", "oauth_org_not_allowed", "account_on_hold", "verification_required", "cloud_credential_error",
		"org_disabled_credential", "long_context_credits_required"), status == http.StatusPaymentRequired:
		failure.Kind = agent.LoginNeeded // Its message says what to do, and logging in is not it.
	case is("server_error", "overloaded"), status == http.StatusRequestTimeout, status >= http.StatusInternalServerError,
		is("rate_limit") && strings.Contains(result.Result, serverBusy):
		failure.Kind = agent.Outage
	case is("usage_limit_reached", "rate_limit"):
		failure.Kind, failure.ResetsAt, failure.OfModel = agent.UsageLimit, c.usedUp.ResetsAt.Time, c.usedUp.Model != ""
	case status == http.StatusBadRequest && regained != nil:
		failure.Kind = agent.UsageLimit
		failure.ResetsAt, _ = time.Parse("2006-01-02 at 15:04", regained[1]) // Without it, the run backs off.
	case is("invalid_request", "model_not_found", "dlp_request_denied", "safety_monitor_blocked", "claude_code_version_too_old"):
		failure.Kind = agent.Unusable
	}
	return failure
}

// overridingCredential names a key or token that wins over a login, so that logging in would mend nothing.
func (c *conversation) overridingCredential() string {
	if c.keySource == "ANTHROPIC_API_KEY" || c.keySource == "apiKeyHelper" {
		return c.keySource
	}
	for _, name := range []string{"ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"} {
		if proc.Getenv(c.Env, name) != "" {
			return name
		}
	}
	return ""
}
