package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
)

const installCommand = "npm install -g @openai/codex@latest"

// routingDiscovery is a request that Codex makes for a ChatGPT login. Only its own words say that it failed.
const routingDiscovery = "workspace routing discovery"

// turnError is Codex's account of a failed request.
type turnError struct {
	Message           string
	AdditionalDetails string
	// CodexErrorInfo is a name, or {name: {httpStatusCode}}.
	CodexErrorInfo json.RawMessage
}

func (e turnError) text() string {
	if e.AdditionalDetails == "" {
		return cmp.Or(e.Message, "Codex failed and gave no reason")
	}
	return e.Message + ": " + e.AdditionalDetails
}

func (e turnError) failure(loginFix string) *agent.Failure {
	failure := &agent.Failure{Kind: e.kind(), Message: e.text()}
	switch {
	case failure.Kind == agent.LoginNeeded:
		failure.Fix = loginFix
	case failure.Kind == agent.UsageLimit && strings.HasPrefix(e.Message, "Quota exceeded"):
		failure.Kind = agent.LoginNeeded // A key with no credit: only a payment mends it.
	}
	return failure
}

func (e turnError) kind() agent.FailureKind {
	if rest, ok := strings.CutPrefix(e.Message, routingDiscovery); ok {
		if strings.Contains(rest, "unauthorized") {
			return agent.LoginNeeded
		}
		return agent.Outage
	}
	var name string
	if json.Unmarshal(e.CodexErrorInfo, &name) == nil {
		return kindOfName(name)
	}
	var named map[string]struct{ HTTPStatusCode int }
	_ = json.Unmarshal(e.CodexErrorInfo, &named) // An unknown shape is a crash, below.
	for name, details := range named {
		if strings.HasPrefix(name, "http") || strings.HasPrefix(name, "response") {
			return kindOfStatus(details.HTTPStatusCode)
		}
	}
	return agent.Crashed
}

func kindOfName(name string) agent.FailureKind {
	switch name {
	case "unauthorized":
		return agent.LoginNeeded
	case "usageLimitExceeded", "rateLimitExceeded", "sessionBudgetExceeded",
		"apiKeySpendLimitExceeded", "projectSpendLimitExceeded", "organizationSpendLimitExceeded":
		return agent.UsageLimit
	case "serverOverloaded", "internalServerError", "flexUnavailable", "policyCapacityUnavailable":
		return agent.Outage
	case "contextWindowExceeded":
		return agent.ContextOverflow
	}
	return agent.Crashed
}

// kindOfStatus is given zero when no reply came at all.
func kindOfStatus(status int) agent.FailureKind {
	switch {
	case status == http.StatusUnauthorized:
		return agent.LoginNeeded
	case status == http.StatusTooManyRequests:
		return agent.UsageLimit
	case status == 0, status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return agent.Outage
	}
	return agent.Crashed
}

func exited(child *proc.Child) *agent.Failure {
	message := fmt.Sprintf("Codex exited early, with code %d", child.ExitCode())
	if said := child.StderrTail(); said != "" {
		message += ": " + said
	}
	return &agent.Failure{Kind: agent.Crashed, Message: message}
}

func noAnswer(limit time.Duration) *agent.Failure {
	return &agent.Failure{Kind: agent.Crashed, Message: fmt.Sprintf("Codex did not start within %s", limit)}
}
