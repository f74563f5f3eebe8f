package acp

import (
	"errors"
	"net/http"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/text"
)

const authRequiredCode = -32000

// ACP has a code for none of these, so they go by the agent's own error message.
var (
	overflowWords = text.Pattern(`(?i)ContextOverflow|prompt is too long|context.(length|window)|exceeds the maximum number of tokens`)
	loginWords    = text.Pattern(`(?i)api.key|unauthori[sz]ed|unauthenticated|authentication|credit balance|payment required|insufficient (balance|credits|funds)`)
	limitWords    = text.Pattern(`(?i)(rate|usage).limit|quota|too many requests|resource.exhausted`)
	outageWords   = text.Pattern(`(?i)overloaded|unavailable|internal server error|bad gateway|timed? ?out|fetch failed|(cannot|unable to) connect|ECONN|ENOTFOUND|EAI_AGAIN|socket (hang up|disconnected)`)
	// googleNotFound is all that a Google login says of a model that there is not.
	googleNotFound = text.Pattern(`Requested entity was not found`)
)

func (p Provider) failure(kind agent.FailureKind, err error) *agent.Failure {
	return agent.Failf(kind, "%s failed: %v", p.cli.Name, err)
}

// failureOf explains an error from a request to the agent.
func (p Provider) failureOf(err error) *agent.Failure {
	if failure, ok := errors.AsType[*agent.Failure](err); ok {
		return failure
	}
	refusal, ok := errors.AsType[*agent.RPCError](err)
	if !ok {
		return p.failure(agent.Unusable, err)
	}
	failure := p.failure(classify(refusal.Code, refusal.Error()), err)
	switch {
	case failure.Kind == agent.LoginNeeded:
		failure.Fix = p.loginCommand
	case failure.Kind == agent.Crashed && errors.Is(err, errNotTaken):
		failure.Kind = agent.Unusable
	}
	return failure
}

// classify takes an HTTP status for a code too, as Gemini CLI passes the model's on. It gives
// 500 to any error that has none, and asks for a login whenever it cannot check one.
func classify(code int, words string) agent.FailureKind {
	switch {
	case code == authRequiredCode && outageWords().MatchString(words):
		return agent.Outage
	case code == authRequiredCode, code == http.StatusUnauthorized, code == http.StatusPaymentRequired:
		return agent.LoginNeeded
	case overflowWords().MatchString(words):
		return agent.ContextOverflow
	case code == http.StatusTooManyRequests, limitWords().MatchString(words):
		return agent.UsageLimit
	case code == http.StatusNotFound, agent.NamesMissingModel(words), googleNotFound().MatchString(words):
		return agent.Unusable
	case code > http.StatusInternalServerError, outageWords().MatchString(words):
		return agent.Outage
	case loginWords().MatchString(words):
		return agent.LoginNeeded
	}
	return agent.Crashed
}
