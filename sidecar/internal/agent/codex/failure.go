package codex

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/text"
)

// Only Codex's own words tell these apart.
var (
	// routingFailed is about a request that it makes for a ChatGPT login.
	routingFailed = text.Pattern(`^workspace routing discovery(.*unauthorized)?`)
	streamFailed  = text.Pattern(`stream disconnected before completion|request timed out`)
	modelsLimit   = text.Pattern(`^You.ve hit your usage limit for `)
	unpaid        = text.Pattern(`^(Quota exceeded|To use Codex with your ChatGPT plan|Your workspace is out of credits)`)
)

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

// failureOf explains the error that ended a turn.
func (c *conversation) failureOf(e turnError) *agent.Failure {
	failure := &agent.Failure{Kind: e.kind(), Message: e.text()}
	switch name, status := e.cause(); {
	case failure.Kind == agent.Crashed && agent.NamesMissingModel(e.Message):
		failure.Kind = agent.Unusable
	case failure.Kind == agent.LoginNeeded && status != http.StatusPaymentRequired:
		failure.Fix = c.user.loginFix
	case name == "usageLimitExceeded":
		// Only this refusal comes with the windows that caused it. After another, they may be a different model's.
		failure.ResetsAt = resetTime(c.windows, e.Message, time.Now().In(zoneOf(c.Env)))
		failure.OfModel = modelsLimit().MatchString(e.Message)
		if failure.ResetsAt.IsZero() && unpaid().MatchString(e.Message) {
			failure.Kind = agent.LoginNeeded
		}
	}
	return failure
}

// cause reads CodexErrorInfo. An unknown shape has no name.
func (e turnError) cause() (name string, status int) {
	var named map[string]struct{ HTTPStatusCode int }
	if json.Unmarshal(e.CodexErrorInfo, &name) != nil && json.Unmarshal(e.CodexErrorInfo, &named) == nil {
		for name, details := range named {
			return name, details.HTTPStatusCode
		}
	}
	return name, 0
}

func (e turnError) kind() agent.FailureKind {
	name, status := e.cause()
	switch routing := routingFailed().FindStringSubmatch(e.Message); {
	case routing != nil && routing[1] != "":
		return agent.LoginNeeded
	case routing != nil, name == "other" && streamFailed().MatchString(e.Message):
		return agent.Outage
	case strings.HasPrefix(name, "http"), strings.HasPrefix(name, "response"):
		return kindOfStatus(status)
	}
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
	case "badRequest", "cyberPolicy", "misalignmentPolicyViolation":
		return agent.Unusable
	}
	return agent.Crashed
}

// kindOfStatus is given zero when no reply came at all.
func kindOfStatus(status int) agent.FailureKind {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired:
		return agent.LoginNeeded
	case status == http.StatusTooManyRequests:
		return agent.UsageLimit
	case status == 0, status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return agent.Outage
	}
	return agent.Crashed
}
