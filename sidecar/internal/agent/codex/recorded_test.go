package codex_test

import (
	"errors"
	"fmt"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

// The messages in this file are Codex's own, less the fields that nobody reads.

func failedTurn(message, info string) string {
	return fmt.Sprintf(`{"method":"turn/completed","params":{"turn":{"status":"failed","error":{"message":%q,"codexErrorInfo":%s}}}}`, message, info)
}

func TestEachRecordedErrorIsToldApart(t *testing.T) {
	for _, test := range []struct {
		message, info string
		want          agent.FailureKind
	}{
		{"exceeded retry limit, last status: 429 Too Many Requests", `{"responseTooManyFailedAttempts":{"httpStatusCode":429}}`, agent.UsageLimit},
		{"unexpected status 402 Payment Required", `{"httpConnectionFailed":{"httpStatusCode":402}}`, agent.LoginNeeded},
		{"To use Codex with your ChatGPT plan, upgrade to Plus", `"usageLimitExceeded"`, agent.LoginNeeded},
		{"Your workspace is out of credits. Add credits to continue.", `"usageLimitExceeded"`, agent.LoginNeeded},
		{"Quota exceeded. Check your plan and billing details.", `"usageLimitExceeded"`, agent.LoginNeeded},
		{"unexpected status 403 Forbidden", `{"httpConnectionFailed":{"httpStatusCode":403}}`, agent.Crashed},
		{`{"detail":"The 'gpt-55' model is not supported when using Codex with a ChatGPT account."}`, `"other"`, agent.Unusable},
		{"unexpected status 404 Not Found: The model `gpt-55` does not exist", `{"httpConnectionFailed":{"httpStatusCode":404}}`, agent.Unusable},
	} {
		_, _, err := play(t, during(failedTurn(test.message, test.info)))
		wantFailure(t, err, test.want, test.message, "")
	}
}

func TestOnlyAUsageLimitLastsUntilAFullWindowResets(t *testing.T) {
	const full = `{"method":"account/rateLimits/updated","params":{"rateLimits":{"limitId":"codex_bengalfox","limitName":"GPT-5.3-Codex-Spark",` +
		`"primary":{"usedPercent":100,"windowDurationMins":10080,"resetsAt":4000000000},"secondary":null}}}`
	for info, lasts := range map[string]bool{`"usageLimitExceeded"`: true, `{"responseTooManyFailedAttempts":{"httpStatusCode":429}}`: false} {
		_, _, err := play(t, during(full, failedTurn("Your workspace is out of credits.", info)))
		if failure, ok := errors.AsType[*agent.Failure](err); !ok || failure.Kind != agent.UsageLimit || failure.ResetsAt.IsZero() == lasts {
			t.Errorf("%s gave %#v", info, err)
		}
	}
}

func TestAnAgentThatSleepsIsSeenToBeBusy(t *testing.T) {
	turn, _, err := play(t, during(`{"method":"item/started","params":{"item":{"type":"sleep","id":"a","durationMs":900000}}}`, completed))
	if used := texts(turn, protocol.EventTool); err != nil || used != "sleep" {
		t.Errorf("got %v and the tools %q", err, used)
	}
}
