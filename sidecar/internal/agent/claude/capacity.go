package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/proc"
)

var _ agent.Gauge = Provider{}

// planWindows are the limits that a turn counts against. Others, such as those of other apps, are left out.
var planWindows = []string{"five_hour", "seven_day", "seven_day_opus", "seven_day_sonnet", includedWindow}

// includedWindow is how much of Fable a plan includes. Claude Code calls it the Fable limit.
const includedWindow = "seven_day_overage_included"

func planWindow(name string, usedPercent float64, resetsAt time.Time) protocol.Window {
	if name == includedWindow {
		name = "seven_day_fable"
	}
	return capacity.NewWindow(name, usedPercent, resetsAt)
}

// rateLimitEvent follows a reply to a subscription. Its use is a fraction, and its times are in seconds.
type rateLimitEvent struct {
	Info struct {
		limitWindow
		Status        string
		RateLimitType string
		// IsUsingOverage is for a plan that is used up, and OverageInUse for a model that it does not cover.
		IsUsingOverage, OverageInUse bool
		UnifiedWindows               map[string]limitWindow
	} `json:"rate_limit_info"`
}

type limitWindow struct {
	Utilization *float64
	ResetsAt    int64
}

func (c *conversation) onRateLimit(event rateLimitEvent) {
	info := event.Info
	windows := map[string]limitWindow{info.RateLimitType: info.limitWindow}
	maps.Copy(windows, info.UnifiedWindows)
	c.usedUp = protocol.Window{}
	if info.Status == "rejected" {
		c.usedUp = protocol.Window{ResetsAt: protocol.At(agent.Epoch(info.ResetsAt))}
		if slices.Contains(planWindows, info.RateLimitType) {
			c.usedUp = planWindow(info.RateLimitType, 100, c.usedUp.ResetsAt.Time)
		}
		windows[info.RateLimitType] = limitWindow{new(1.0), info.ResetsAt}
	}
	reading := protocol.Reading{Overage: info.IsUsingOverage && c.usedUp.Model == ""}
	if info.OverageInUse && !info.IsUsingOverage {
		reading.PaidModel = protocol.ModelName(c.Model)
	}
	// Only that model is being paid for, but the participant may call it by another name, or by none.
	if model := protocol.ModelName(c.Model); info.IsUsingOverage && !strings.Contains(model, c.usedUp.Model) {
		reading.Windows = append(reading.Windows, planWindow("seven_day_"+model, 100, c.usedUp.ResetsAt.Time))
	}
	for _, name := range planWindows {
		if w := windows[name]; w.Utilization != nil {
			reading.Windows = append(reading.Windows, planWindow(name, 100**w.Utilization, agent.Epoch(w.ResetsAt)))
		}
	}
	c.ReportReading(reading)
}

// ReadCapacity asks what /usage shows. It sends no prompt, and starts no hook or MCP server.
func (Provider) ReadCapacity(ctx context.Context, program, env []string) (protocol.Reading, error) {
	child, err := agent.Errand(os.TempDir(), program, env).Start(ctx, cli,
		"--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json", "--no-session-persistence",
		"--strict-mcp-config", "--setting-sources=user", `--settings={"disableAllHooks":true}`)
	if err != nil {
		return protocol.Reading{}, err
	}
	defer child.Close()
	// A Claude Code that takes no input is exiting, and its exit says why.
	_ = json.NewEncoder(child.Stdin).Encode(object{"type": "control_request", "request_id": "usage", "request": object{"subtype": "get_usage", "skip_behaviors": true}})

	var reply *controlResponse
	_ = proc.Lines(child.Stdout, maxEventBytes, func(line []byte, _ bool) {
		var event controlResponse
		if json.Unmarshal(line, &event) == nil && event.Type == "control_response" {
			reply = &event
			_ = child.Stdin.Close()
		}
	})
	switch {
	case reply != nil:
		return reply.reading()
	case ctx.Err() != nil:
		return protocol.Reading{}, fmt.Errorf("ask Claude Code for its limits: %w", context.Cause(ctx))
	}
	return protocol.Reading{}, cli.Exited(child)
}

type usageWindow struct {
	Model       string `json:"display_name"`
	Utilization *float64
	ResetsAt    time.Time `json:"resets_at"`
}

// reading reads the answer to get_usage, whose use is in percent.
func (r controlResponse) reading() (reading protocol.Reading, err error) {
	usage := r.Response.Response
	switch {
	case r.Response.Error != "":
		return reading, errors.New("ask Claude Code for its limits: " + r.Response.Error)
	case usage.Available && usage.RateLimits == nil:
		return reading, errors.New("ask Claude Code for its limits: it could not fetch them")
	}
	add := func(name string, w usageWindow) {
		if w.Utilization == nil {
			return
		}
		window := planWindow(name, *w.Utilization, w.ResetsAt)
		if !slices.ContainsFunc(reading.Windows, func(other protocol.Window) bool { return other.ID == window.ID }) {
			reading.Windows = append(reading.Windows, window)
		}
	}
	for _, name := range planWindows {
		var w usageWindow
		if json.Unmarshal(usage.RateLimits[name], &w) == nil {
			add(name, w)
		}
	}
	var scoped []usageWindow
	_ = json.Unmarshal(usage.RateLimits["model_scoped"], &scoped) // Most plans have none.
	for _, w := range scoped {
		add("seven_day_"+w.Model, w)
	}
	return reading, nil
}
