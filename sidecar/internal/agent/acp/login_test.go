package acp

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/agent/price"
)

func wantKind(t *testing.T, err error, kind agent.FailureKind, says string) *agent.Failure {
	t.Helper()
	failure, _ := errors.AsType[*agent.Failure](err)
	if failure == nil || failure.Kind != kind || !strings.Contains(failure.Message, says) {
		t.Fatalf("got %#v, want %s and %q", err, kind, says)
	}
	return failure
}

func TestGeminiThatCannotCheckItsGoogleLoginIsInAnOutageAndOpensNoBrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("starts the real Gemini CLI")
	}
	t.Parallel()
	box := sandbox.New(t)
	box.EndWithin(hang.Test)
	dead := httptest.NewServer(nil)
	dead.Close()
	box.AddGemini("")
	box.ProxyGemini(dead.URL)
	box.GeminiLogin()
	box.Setenv("DISPLAY", ":99")
	_, err := Gemini().Run(t.Context(), agenttest.NewTurn(t, box, t.TempDir(), nil).Turn)
	_ = wantKind(t, err, agent.Outage, "ECONNREFUSED")
}

func TestGeminisReasonToAskForALoginDecidesWhetherTheAccountIsSetAside(t *testing.T) {
	for logged, want := range map[string]agent.FailureKind{
		"Cached credentials are not valid: invalid_grant":                                                  agent.LoginNeeded,
		"Failed to load credentials from /home/me/.gemini/oauth_creds.json: ENOENT: no such file":          agent.LoginNeeded,
		"Cached credentials are not valid: request to https://oauth2.googleapis.com/token failed, reason:": agent.Outage,
	} {
		turn, _ := scriptedTurn(t, nil)
		turn.Program = []string{"sh", "-c", `echo "[DEBUG] $0" >"$GEMINI_DEBUG_LOG_FILE"; echo "` + geminiAsksForLogin + ` the application:"; cat >/dev/null`, logged}
		_, err := Gemini().Run(t.Context(), turn.Turn)
		_ = wantKind(t, err, want, "Gemini CLI")
		_ = wantKind(t, Gemini().Probe(t.Context(), turn.Program, turn.Env).Failure, want, "Gemini CLI")
	}
}

func TestOpencodeThatIsToldToWaitLongHasReachedALimit(t *testing.T) {
	next := time.Now().Add(2 * time.Hour).Truncate(time.Second)
	for message, want := range map[string]agent.FailureKind{"Free usage exceeded, subscribe to Go": agent.UsageLimit, "Provider is overloaded": agent.Outage} {
		turn, _ := scriptedTurn(t, script{"session/prompt": {fmt.Sprintf(`autodev-retry {"type":"retry","attempt":1,"message":%q,"next":%d}`, message, next.UnixMilli())}})
		result, err := Opencode().Run(t.Context(), turn.Turn)
		if failure := wantKind(t, err, want, message); !failure.ResetsAt.Equal(next) || result.Session.ID != "new" {
			t.Errorf("it resets at %v, and left the session %q", failure.ResetsAt, result.Session.ID)
		}
	}
}

func TestOpencodesRequestsAreCountedOnceAndPricedWhereItHasNoPrice(t *testing.T) {
	const tokens = `"tokens":{"input":10,"output":1,"reasoning":2,"cache":{"read":100,"write":20}}`
	turn, _ := scriptedTurn(t, script{"session/prompt": {
		`autodev-spent {}`, `autodev-spent {"model":"listed","cost":0.5,` + tokens + `}`, `autodev-spent {"model":"unlisted","cost":0,` + tokens + `}`,
		`autodev-retry {"next":9e12}`,
	}})
	turn.Price = func(used price.Tokens) float64 { return map[string]float64{"listed": 100, "unlisted": 2}[used.Model] }
	result, _ := Opencode().Run(t.Context(), turn.Turn) // The wait ends it with no word from ACP.
	if want := (protocol.Usage{InputTokens: 60, CachedTokens: 200, OutputTokens: 6, CostUSD: 2.5}); result.Usage != want || len(turn.Events(protocol.EventUsage)) != 2 {
		t.Errorf("got %+v after %v, want %+v", result.Usage, turn.Events(protocol.EventUsage), want)
	}
}

func TestASessionIsKeptIfAFreshOneIsRefusedToo(t *testing.T) {
	turn, _ := scriptedTurn(t, script{
		"session/load": {failure(authRequiredCode, "Authentication required")},
		"session/new":  {failure(authRequiredCode, "request to https://cloudcode-pa.googleapis.com failed, reason: getaddrinfo EAI_AGAIN")},
	})
	turn.Session.ID = "old"
	result, err := Generic().Run(t.Context(), turn.Turn)
	if _ = wantKind(t, err, agent.Outage, "EAI_AGAIN"); result.Session.ID != "old" {
		t.Errorf("the session is now %q", result.Session.ID)
	}
}
