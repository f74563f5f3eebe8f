package claude_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/agent/claude"
)

// replaying is a turn in which a scripted program prints events. They are Claude Code's own, less the fields that nobody reads.
func replaying(t *testing.T, events string) *agenttest.Turn {
	t.Helper()
	return scriptedTurn(t, "cat <<'END'\n"+events+"\nEND\ncat >/dev/null")
}

func TestEachRecordedErrorIsToldApart(t *testing.T) {
	for _, test := range []struct {
		named, reason, apiError string
		status                  int
		message                 string
		want                    agent.FailureKind
	}{
		{"oauth_org_not_allowed", "api_error", "", 403, "your plan has ended or a payment is past due", agent.LoginNeeded},
		{"invalid_request", "api_error", "org_disabled_credential", 400, "belongs to a disabled organization", agent.LoginNeeded},
		{"rate_limit", "api_error", "long_context_credits_required", 429, "Usage credits required for 1M context", agent.LoginNeeded},
		{"unknown", "api_error", "", 402, "API Error: 402", agent.LoginNeeded},
		{"unknown", "api_error", "", 408, "API Error: 408", agent.Outage},
		{"rate_limit", "api_error", "", 429, "Server is temporarily limiting requests (not your usage limit)", agent.Outage},
		{"rate_limit", "api_error", "usage_limit_reached", 429, "You've hit your Fable limit", agent.UsageLimit},
		{"invalid_request", "rapid_refill_breaker", "autocompact_thrashing", 0, "Autocompact is thrashing", agent.ContextOverflow},
		{"max_output_tokens", "api_error", "max_output_tokens", 0, "The model has reached its context window limit.", agent.ContextOverflow},
		{"invalid_request", "image_error", "request_too_large", 413, "Request too large", agent.ContextOverflow},
		{"invalid_request", "api_error", "tool_history_mismatch", 400, "due to tool use concurrency issues", agent.ContextOverflow},
		{"", "malformed_tool_use_exhausted", "malformed_tool_use_exhausted", 0, "tool call could not be parsed", agent.ContextOverflow},
		{"invalid_request", "api_error", "", 0, "safeguards flagged this message", agent.Unusable},
		// These have the names and the words that its own schema and messages give.
		{"invalid_request", "api_error", "request_too_large", 400, "Input is too long.", agent.ContextOverflow},
		{"unknown", "api_error", "empty_completion", 0, "The model returned an empty response (retry also failed).", agent.ContextOverflow},
		{"unknown", "api_error", "computer_slept", 0, "Your computer went to sleep mid-response.", agent.Outage},
		{"authentication_failed", "api_error", "", 0, "Failed to refresh OAuth token: another Claude Code process is refreshing it", agent.Outage},
		{"authentication_failed", "api_error", "request_forbidden", 403, "Failed to authenticate. API Error: 403", agent.Crashed},
	} {
		turn := replaying(t, fmt.Sprintf(`{"type":"assistant","parent_tool_use_id":null,"error":%q}
{"type":"assistant","parent_tool_use_id":"toolu_1","error":"overloaded"}
{"type":"result","subtype":"success","is_error":true,"terminal_reason":%q,"api_error":%q,"api_error_status":%d,"result":%q}`,
			test.named, test.reason, test.apiError, test.status, test.message))
		_, err := claude.Provider{}.Run(t.Context(), turn.Turn)
		wantFailure(t, err, agent.Failure{Kind: test.want, Message: test.message})
	}
}

func TestOnlyARenewalThatWasRefusedNeedsALogin(t *testing.T) {
	for message, want := range map[string]agent.FailureKind{
		"Failed to authenticate: OAuth session expired and could not be refreshed": agent.LoginNeeded,
		"Failed to authenticate. API Error: 401 OAuth token has expired.":          agent.Crashed,
	} {
		turn := replaying(t, fmt.Sprintf(`{"type":"assistant","error":"authentication_failed"}
{"type":"result","is_error":true,"terminal_reason":"api_error","result":%q}`, message))
		_, err := claude.Provider{}.Run(t.Context(), turn.Turn)
		wantFailure(t, err, agent.Failure{Kind: want, Message: message, Fix: "claude auth login"})
	}
}

func TestTheUserIsToldOnceASessionThatARepositorysAllowRulesAreIgnored(t *testing.T) {
	for session, want := range map[string]int{"": 1, "resumed": 0} {
		turn := scriptedTurn(t, `echo 'Ignoring 1 permissions.allow entry from .claude/settings.json: this workspace has not been trusted.' >&2; echo '{"type":"result"}'`)
		turn.Session.ID = session
		_, err := claude.Provider{}.Run(t.Context(), turn.Turn)
		if warnings := turn.Events(protocol.EventWarning); err != nil || len(warnings) != want {
			t.Errorf("in the session %q, got %v and the warnings %v", session, err, warnings)
		}
	}
}

func TestAKeyAtItsSpendLimitWaitsForTheDayThatTheAPINames(t *testing.T) {
	turn := replaying(t, `{"type":"result","is_error":true,"terminal_reason":"api_error","api_error_status":400,`+
		`"result":"API Error: 400 You have reached your specified API usage limits. You will regain access on 2027-01-01 at 00:00 UTC."}`)
	_, err := claude.Provider{}.Run(t.Context(), turn.Turn)
	if failure, ok := errors.AsType[*agent.Failure](err); !ok || failure.Kind != agent.UsageLimit || !failure.ResetsAt.Equal(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("got %#v", err)
	}
}

func TestARefusedTokenIsNamedInPlaceOfALoginThatItWouldOverride(t *testing.T) {
	turn := replaying(t, `{"type":"result","is_error":true,"api_error_status":401}`)
	turn.Env = append(turn.Env, "CLAUDE_CODE_OAUTH_TOKEN=dummy")
	_, err := claude.Provider{}.Run(t.Context(), turn.Turn)
	wantFailure(t, err, agent.Failure{Kind: agent.LoginNeeded, Message: "comes from CLAUDE_CODE_OAUTH_TOKEN"})
}

func TestOnlyTheModelThatIsPaidForIsOverageWhileThePlanHasRoom(t *testing.T) {
	turn := replaying(t, `{"type":"rate_limit_event","rate_limit_info":{"status":"allowed","rateLimitType":"overage",`+
		`"isUsingOverage":false,"overageInUse":true,"unifiedWindows":{"five_hour":{"utilization":0.2,"resetsAt":1798244069}}}}
{"type":"result"}`)
	var got protocol.Reading
	turn.Measured = func(reading protocol.Reading) { got = reading }
	if _, err := (claude.Provider{}).Run(t.Context(), turn.Turn); err != nil || got.Overage || got.PaidModel != protocol.ModelName(turn.Model) || len(got.Windows) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCompactionAndAChangeOfModelAreShown(t *testing.T) {
	turn := replaying(t, `{"type":"system","subtype":"compact_boundary","compact_metadata":{"trigger":"auto"}}
{"type":"system","subtype":"model_refusal_fallback","fallback_model":"sonnet"}
{"type":"result"}`)
	_, err := claude.Provider{}.Run(t.Context(), turn.Turn)
	if notes := turn.Events(protocol.EventNote); err != nil || len(notes) != 2 {
		t.Errorf("got %v and the notes %+v", err, notes)
	}
}
