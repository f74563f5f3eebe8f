package check

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
)

// readFigure returns a figure or a problem. Its error is the log's.
func readFigure(metric protocol.Metric, logPath string) (figure *float64, problem string, err error) {
	pattern, err := regexp.Compile(metric.Pattern)
	if err != nil {
		return nil, fmt.Sprintf(`has a metric whose "pattern" is not a regular expression: %q`, err), nil
	}
	var match []string
	err = readLog(logPath, func(line string) {
		for shown := range strings.SplitSeq(ansi.Strip(text.Decode(line)), "\r") {
			if found := pattern.FindStringSubmatch(shown); found != nil {
				match = found
			}
		}
	})
	if match == nil {
		return nil, fmt.Sprintf(`printed no figure: no line matches its metric's "pattern" (%#q)`, metric.Pattern), err
	}
	text := match[min(1, len(match)-1)]
	if value, ok := parseFigure(text); ok {
		return &value, "", err
	}
	return nil, fmt.Sprintf(`printed %.40q where its metric's "pattern" expects a number such as 12.5`, text), err
}

func parseFigure(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	if grouped, _ := regexp.MatchString(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`, text); grouped {
		text = strings.ReplaceAll(text, ",", "")
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// compare fails a result whose figure is worse than base by more than the
// tolerance. Base is the Figure of the same check, run on the base; with
// none there is nothing to be worse than.
func compare(metric protocol.Metric, result protocol.CheckResult, base *float64) protocol.CheckResult {
	if result.Figure == nil || base == nil {
		return result
	}
	result.BaseFigure = base
	worse := *result.Figure - *base
	if metric.Better == "higher" {
		worse = -worse
	}
	allowed := max(metric.Tolerance, math.Abs(*base)*metric.TolerancePercent/100)
	// In binary, 80.4 - 80.3 is a little over 0.1.
	if rounding := math.Abs(*base) * 1e-14; worse > allowed+rounding {
		result.Passed = false
		result.Problem = fmt.Sprintf("measured %.12g against the base's %.12g; %s is better, and it may be worse by at most %.12g",
			*result.Figure, *base, metric.Better, allowed)
	}
	return result
}

// outcome says in one line how a check went.
func outcome(result protocol.CheckResult) string {
	switch {
	case !result.Passed:
		return "failed: " + result.Problem
	case result.Figure == nil:
		return "passed"
	case result.BaseFigure == nil:
		return fmt.Sprintf("passed: measured %.12g, with no earlier figure to compare", *result.Figure)
	}
	return fmt.Sprintf("passed: measured %.12g against the base's %.12g", *result.Figure, *result.BaseFigure)
}
