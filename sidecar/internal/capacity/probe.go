package capacity

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/text"
)

const (
	probeSchema = "usage-v1"
	weekInSec   = 7 * 24 * 60 * 60
	// maxYear is the last that JSON can store.
	maxYear = 9999
)

// probe runs the account's own command, in AutoDev's home so that no repository has a say in it.
func (m Machine) probe(ctx context.Context, account protocol.Account) (protocol.Reading, error) {
	env := slices.Concat(m.Env, []string{protocol.EnvAccount + "=" + account.Name, protocol.EnvAccountDir + "=" + account.Dir})
	answer, err := proc.Query(ctx, proc.Spec{Argv: proc.Shell(account.Probe), Dir: m.Home, Env: env})
	switch {
	case errors.Is(err, proc.ErrLongAnswer):
	case err != nil:
		return protocol.Reading{}, fmt.Errorf("the probe could not be started: %w", err)
	case answer.ExitCode == 0, json.Valid(answer.Stdout): // `ak usage` exits with 1 if any row failed, and only the first counts.
		return parseUsage(answer.Stdout)
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	default:
		err = errors.New(strings.TrimSuffix(fmt.Sprintf("exit code %d: %.200s", answer.ExitCode, answer.StderrTail), ": "))
	}
	return protocol.Reading{}, fmt.Errorf("the probe failed: %w", err)
}

func parseUsage(out []byte) (protocol.Reading, error) {
	var usage struct {
		Schema string
		Rows   []struct {
			Status  string
			Windows []struct {
				ID       string
				Used     *float64  `json:"used_pct"`
				ResetsAt time.Time `json:"resets_at"`
				Seconds  float64   `json:"window_seconds"`
			}
		}
	}
	var reading protocol.Reading
	switch err := json.Unmarshal([]byte(text.Decode(out)), &usage); {
	case err != nil:
		return reading, fmt.Errorf("the probe did not print %s: %.200s", probeSchema, err.Error())
	case usage.Schema != probeSchema:
		return reading, fmt.Errorf("the probe's schema is %.40q, not %q", usage.Schema, probeSchema)
	case len(usage.Rows) == 0:
		return reading, errors.New("the probe printed no rows")
	case usage.Rows[0].Status != "ok":
		return reading, fmt.Errorf("the probe's status is %.40q", usage.Rows[0].Status)
	}
	for _, w := range usage.Rows[0].Windows {
		if year := w.ResetsAt.UTC().Year(); year < 1 || year > maxYear {
			return protocol.Reading{}, fmt.Errorf("the probe's resets_at is in the year %d", year)
		}
		if w.Used != nil && *w.Used >= 0 {
			window := NewWindow(w.ID, *w.Used, w.ResetsAt)
			window.Weekly = window.Weekly || w.Seconds >= weekInSec
			reading.Windows = append(reading.Windows, window)
		}
	}
	if len(reading.Windows) == 0 {
		return reading, errors.New("the probe printed no window with a used_pct")
	}
	return reading, nil
}

var windowName = text.Pattern(`^(?:(5h|five_hour)|(7d|1w|seven_day|weekly|week))(?:[-_: ]+(.*))?$`)

// NewWindow makes a window from the name that a source gives it. What follows
// a known span, as in seven_day_opus, is taken for a model.
func NewWindow(name string, usedPercent float64, resetsAt time.Time) protocol.Window {
	window := protocol.Window{ID: fmt.Sprintf("%.40s", strings.ToLower(name)), UsedPercent: math.Round(min(usedPercent, 100)*100) / 100, ResetsAt: protocol.At(resetsAt)}
	parts := windowName().FindStringSubmatch(window.ID)
	if parts == nil {
		return window
	}
	window.ID, window.Weekly, window.Model = "5h", parts[2] != "", parts[3]
	if window.Weekly {
		window.ID = "7d"
	}
	if window.Model != "" {
		window.ID += "-" + window.Model
	}
	return window
}
