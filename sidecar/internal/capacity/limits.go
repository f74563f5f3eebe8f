package capacity

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project/config"
)

// These names are shared with coding-agents-kit, so that one setting serves both.
const (
	envLow      = "AGENTKIT_CAPACITY_LOW"
	envCritical = "AGENTKIT_CAPACITY_CRITICAL"
	envCap      = "AGENTKIT_CAPACITY_CAP"
)

// limits is what the environment says of levels, in percent of headroom.
type limits struct {
	low, critical float64
	caps          map[string]float64
}

// limitsIn returns usable limits even beside an error.
func limitsIn(env []string) (limits, error) {
	var problems []error
	threshold := func(name string, usual float64) float64 {
		value := strings.TrimSpace(proc.Getenv(env, name))
		if value == "" {
			return usual
		}
		percent, err := parsePercent(value)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", name, err))
			return usual
		}
		return percent
	}
	l := limits{low: threshold(envLow, 25), critical: threshold(envCritical, 10)}
	var err error
	if l.caps, err = ParseCaps(strings.TrimSpace(proc.Getenv(env, envCap))); err != nil {
		problems = append(problems, fmt.Errorf("%s: %w", envCap, err))
	}
	return l, errors.Join(problems...)
}

// ParseCaps reads caps such as "@work1=8,@work2=20", by account.
func ParseCaps(text string) (map[string]float64, error) {
	caps := map[string]float64{}
	for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		name, value, ok := strings.Cut(entry, "=")
		if name = config.AccountName(name); !ok || name == "" {
			return caps, fmt.Errorf("a cap is an account and a percent, as in @work1=8, not %.60q", entry)
		}
		percent, err := parsePercent(value)
		if err != nil {
			return caps, err
		}
		caps[name] = percent
	}
	return caps, nil
}

func parsePercent(text string) (float64, error) {
	percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if inRange := percent >= 0 && percent <= 100; err != nil || !inRange {
		return 0, fmt.Errorf("%.60q is not a percent from 0 to 100", text)
	}
	return percent, nil
}
