package mockmodel

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Limits is how much of a subscription is used. Each dialect puts it in its vendor's headers.
type Limits struct {
	FiveHour, Weekly Window
	// Included is how much of Fable a Claude plan includes.
	Included Window
	// Overage means that the plan is used up, and the request was paid for.
	Overage bool
}

// Window is one limit. One with no reset is not sent.
type Window struct {
	UsedPercent float64
	ResetsAt    time.Time
}

// Using is a reply with the five-hour window so far used, and an hour to go.
func (r Reply) Using(percent float64) Reply {
	r.Limits = Limits{FiveHour: Window{percent, time.Now().Add(time.Hour)}}
	return r
}

// UsageLimit refuses a request, as a subscription does until its reset.
func UsageLimit(request Request, resetsAt time.Time) Reply {
	reply := failing(request,
		Failure{Status: http.StatusTooManyRequests, Type: "rate_limit_error", Message: "This request would exceed your account's rate limit."},
		Failure{Status: http.StatusTooManyRequests, Type: "usage_limit_reached", Message: "The usage limit has been reached", ResetsAt: resetsAt})
	reply.Limits.FiveHour = Window{100, resetsAt}
	return reply
}

// ModelLimit is a UsageLimit that leaves the subscription's other models free.
func ModelLimit(request Request, resetsAt time.Time) Reply {
	reply := UsageLimit(request, resetsAt).Using(10)
	reply.Limits.Included = Window{100, resetsAt}
	if request.Vendor == OpenAI {
		reply.Header = http.Header{"X-Codex-Active-Limit": {"codex_spark"}, "X-Codex-Spark-Limit-Name": {request.Model}}
		reply.Limits.Included.setOpenAI(reply.Header, "spark-primary", week)
	}
	return reply
}

// Overloaded is a provider with no room for anyone.
func Overloaded(request Request) Reply {
	return failing(request,
		Failure{Status: 529, Type: "overloaded_error", Message: "Overloaded"},
		Failure{Status: http.StatusServiceUnavailable, Type: "server_is_overloaded", Message: "Overloaded"})
}

// LoginExpired refuses the request's credential.
func LoginExpired(request Request) Reply {
	return failing(request,
		Failure{Status: http.StatusUnauthorized, Type: "authentication_error", Message: "OAuth token has been revoked."},
		Failure{Status: http.StatusUnauthorized, Type: "token_expired", Message: "Your authentication token has expired."})
}

// PaymentNeeded is a key with no credit left.
func PaymentNeeded(request Request) Reply {
	return failing(request,
		Failure{Status: http.StatusBadRequest, Type: "invalid_request_error", Message: "Your credit balance is too low"},
		Failure{Status: http.StatusTooManyRequests, Type: "insufficient_quota", Message: "You exceeded your current quota"})
}

// ContextOverflow refuses a history that is too long.
func ContextOverflow(request Request) Reply {
	return failing(request,
		Failure{Status: http.StatusBadRequest, Type: "invalid_request_error", Message: "prompt is too long: 300000 tokens > 200000 maximum"},
		Failure{Status: http.StatusOK, Type: "context_length_exceeded", Message: "Your input exceeds the context window of this model."})
}

func failing(request Request, anthropic, openAI Failure) Reply {
	if request.Vendor == Anthropic {
		return Reply{Failure: &anthropic}
	}
	return Reply{Failure: &openAI}
}

func (l Limits) setHeaders(header http.Header, vendor Vendor, refused bool) {
	if vendor == OpenAI {
		l.FiveHour.setOpenAI(header, "primary", 5*time.Hour)
		l.Weekly.setOpenAI(header, "secondary", week)
		return
	}
	tightest, claim := l.FiveHour, "five_hour"
	if l.Weekly.UsedPercent > tightest.UsedPercent {
		tightest, claim = l.Weekly, "seven_day"
	}
	if l.Included.UsedPercent > tightest.UsedPercent {
		tightest, claim = l.Included, "seven_day_overage_included"
	}
	if tightest.ResetsAt.IsZero() {
		return
	}
	const prefix = "anthropic-ratelimit-unified-"
	header.Set(prefix+"status", "allowed")
	if refused || l.Overage {
		header.Set(prefix+"status", "rejected")
	}
	if l.Overage {
		header.Set(prefix+"overage-status", "allowed")
	}
	header.Set(prefix+"representative-claim", claim)
	header.Set(prefix+"reset", epoch(tightest.ResetsAt))
	for name, window := range map[string]Window{"5h": l.FiveHour, "7d": l.Weekly, "7d_oi": l.Included} {
		if !window.ResetsAt.IsZero() {
			header.Set(prefix+name+"-utilization", fmt.Sprint(window.UsedPercent/100))
			header.Set(prefix+name+"-reset", epoch(window.ResetsAt))
		}
	}
}

const week = 7 * 24 * time.Hour

func (w Window) setOpenAI(header http.Header, name string, span time.Duration) {
	if !w.ResetsAt.IsZero() {
		header.Set("x-codex-"+name+"-used-percent", fmt.Sprint(w.UsedPercent))
		header.Set("x-codex-"+name+"-window-minutes", fmt.Sprint(span.Minutes()))
		header.Set("x-codex-"+name+"-reset-at", epoch(w.ResetsAt))
	}
}

func epoch(at time.Time) string { return strconv.FormatInt(at.Unix(), 10) }

// accountOf names the login behind a request: a ChatGPT account's id, or else the key or token itself.
func accountOf(r *http.Request) string {
	for _, name := range []string{"Chatgpt-Account-Id", "X-Api-Key", "Authorization"} {
		if value := r.Header.Get(name); value != "" {
			return strings.TrimPrefix(value, "Bearer ")
		}
	}
	return ""
}

// SetLimits sets what a ChatGPT account is told when it asks for its limits with no model call.
func (s *Server) SetLimits(account string, limits Limits) { s.limits.Store(account, limits) }

// Readings counts those questions, for all accounts.
func (s *Server) Readings() int { return int(s.readings.Load()) }

func (s *Server) serveLimits(w http.ResponseWriter, r *http.Request) {
	s.readings.Add(1)
	stored, _ := s.limits.Load(accountOf(r))
	limits, _ := stored.(Limits)
	window := func(w Window, span time.Duration) object {
		if w.ResetsAt.IsZero() {
			return nil
		}
		return object{
			"used_percent": int(w.UsedPercent), "limit_window_seconds": int(span.Seconds()),
			"reset_after_seconds": int(time.Until(w.ResetsAt).Seconds()), "reset_at": w.ResetsAt.Unix(),
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(encode(object{"plan_type": "plus", "rate_limit": object{
		"allowed": true, "limit_reached": false,
		"primary_window": window(limits.FiveHour, 5*time.Hour), "secondary_window": window(limits.Weekly, week),
	}}))
}

// refuseRenewal keeps a login that has expired from being renewed.
func refuseRenewal(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, `{"error":{"code":"refresh_token_expired"}}`, http.StatusUnauthorized)
}
