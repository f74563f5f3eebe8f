package acp

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/price"
)

//go:embed opencode_plugin.js
var opencodePlugin []byte

// longestRetry is longer than any delay of opencode's own choosing, so only a provider's retry-after exceeds it.
const longestRetry = time.Minute

// addOpencodePlugin puts AutoDev's plugin after those that a config has.
func addOpencodePlugin(config *hujson.Value, scratch string) error {
	path := filepath.Join(scratch, "autodev.js")
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if config.Find("/plugin") == nil {
		if err := put(config, "/plugin", []string{}); err != nil {
			return err
		}
	}
	return errors.Join(os.WriteFile(path, opencodePlugin, 0o600), put(config, "/plugin/-", address.String()))
}

// pluginReport reads a line of the plugin's, if it is of that kind.
func pluginReport(line []byte, kind string, into any) bool {
	report, ok := bytes.CutPrefix(line, []byte("autodev-"+kind+" "))
	return ok && json.Unmarshal(report, into) == nil
}

// overhearSpent reads the plugin's report of a request. ACP has the tokens of a prompt's last request alone.
func (c *conversation) overhearSpent(line []byte) {
	var spent struct {
		Model string
		// Cost is zero if opencode has no price for the model.
		Cost   float64
		Tokens struct {
			Input, Output, Reasoning uint32
			Cache                    struct{ Read, Write uint32 }
		}
	}
	if !pluginReport(line, "spent", &spent) {
		return
	}
	n := spent.Tokens
	tokens := price.Tokens{Model: spent.Model, Input: int64(n.Input), CacheWrite: int64(n.Cache.Write), Cached: int64(n.Cache.Read), Output: int64(n.Output) + int64(n.Reasoning)}
	usage := agent.Turn{}.Priced(tokens)
	if usage.CostUSD = spent.Cost; spent.Cost <= 0 {
		usage = c.Priced(tokens)
	}
	c.meter.requests, c.meter.byRequest = c.meter.requests.Plus(usage), true
	c.fill(usage.Tokens())
	c.reportUsage()
}

// opencodeRetry reads the plugin's report of a retry. One that is far off is a failure, so that the work can move.
func opencodeRetry(turn agent.Turn, line []byte) *agent.Failure {
	var retry struct {
		Attempt int
		Message string
		// Next is in milliseconds since the epoch.
		Next float64
	}
	if !pluginReport(line, "retry", &retry) {
		return nil
	}
	next := agent.Epoch(int64(retry.Next / 1000))
	if time.Until(next) <= longestRetry {
		turn.Notef("opencode is trying again (attempt %d): %s", retry.Attempt, retry.Message)
		return nil
	}
	failure := &agent.Failure{Kind: agent.UsageLimit, Message: fmt.Sprintf("opencode was told to wait: %.1000s", retry.Message), ResetsAt: next}
	if classify(0, retry.Message) == agent.Outage {
		failure.Kind = agent.Outage
	}
	return failure
}

// Listens is for agent.Listens. ACP has no way to add to a prompt, and Gemini CLI runs no tool hooks under it.
func (p Provider) Listens() bool { return p.hasPlugin }

// relayInterjections leaves each in a numbered file beside the plugin, until the agent is gone.
func (c *conversation) relayInterjections(scratch string) {
	for number := 0; ; number++ {
		select {
		case <-c.life.Done():
			return
		case interjection := <-c.Interjections:
			c.change(func() { c.interjected = append(c.interjected, interjection) })
			path := filepath.Join(scratch, fmt.Sprint("interjection-", number))
			if os.WriteFile(path+".part", []byte(interjection.Text), 0o600) != nil || os.Rename(path+".part", path) != nil {
				return // Messages then wait for the next turn.
			}
		}
	}
}

// overhearTaken reads the plugin's report that the model has been sent an interjection.
func (c *conversation) overhearTaken(line []byte) {
	var number int
	var taken agent.Interjection
	if pluginReport(line, "taken", &number) {
		c.change(func() {
			if number >= 0 && number < len(c.interjected) {
				taken = c.interjected[number]
			}
		})
	}
	agent.Acknowledge(taken)
}
