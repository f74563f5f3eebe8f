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

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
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

// opencodeRetry reads the plugin's report of a retry. One that is far off is a failure, so that the work can move.
func opencodeRetry(turn agent.Turn, line []byte) *agent.Failure {
	var retry struct {
		Attempt int
		Message string
		// Next is in milliseconds since the epoch.
		Next float64
	}
	if report, ok := bytes.CutPrefix(line, []byte("autodev-retry ")); !ok || json.Unmarshal(report, &retry) != nil {
		return nil
	}
	next := agent.Epoch(int64(retry.Next / 1000))
	if time.Until(next) <= longestRetry {
		turn.Emit(protocol.Event{Type: protocol.EventNote, Text: fmt.Sprintf("opencode is trying again (attempt %d): %s", retry.Attempt, retry.Message)})
		return nil
	}
	failure := &agent.Failure{Kind: agent.UsageLimit, Message: fmt.Sprintf("opencode was told to wait: %.1000s", retry.Message), ResetsAt: next}
	if classify(0, retry.Message) == agent.Outage {
		failure.Kind = agent.Outage
	}
	return failure
}
