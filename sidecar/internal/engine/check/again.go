package check

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check/yardstick"
	"autodev/sidecar/internal/text"
)

// withBase follows a check's name while it runs with the base's yardstick.
const withBase = " (with the base's tests)"

// coverage matches a metric that falls when new tests are taken away.
var coverage = text.Pattern(`(?i)\bcov(er)?`)

// Again runs checks that have passed once more, in a Copy that has the
// base's yardstick. It gives nil if the run has left that as it was.
func (p Pass) Again(ctx context.Context, compared yardstick.Comparison, passed []protocol.CheckResult) (*protocol.Yardstick, error) {
	y := protocol.Yardstick{Files: compared.Altered()}
	if len(p.Checks) > 0 && compared.CallsForChecks() {
		ctx, release, err := p.takePorts(ctx)
		if err != nil {
			return nil, err
		}
		defer release()
		if y.Results, err = p.runWithBase(ctx, compared, passed); err != nil {
			return nil, err
		}
		if blamed, err := p.blameYardstick(ctx, y.Results); err != nil {
			return nil, err
		} else if blamed {
			y.Files = compared.Suspects()
		}
		if lost := compared.Lost(); lost != nil {
			y.Results = append(y.Results, protocol.CheckResult{
				Name: "tests inside deleted files", Problem: "cannot be run again, as they went with the code in " + strings.Join(lost, ", "),
			})
		}
	}
	if len(y.Files) == 0 {
		return nil, nil
	}
	return &y, nil
}

// runWithBase fails every check if there can be no such copy: the work may be why.
func (p Pass) runWithBase(ctx context.Context, compared yardstick.Comparison, passed []protocol.CheckResult) (results []protocol.CheckResult, err error) {
	dir, discard, fault := p.Copy(ctx)
	if discard != nil {
		defer discard()
	}
	if fault == nil {
		fault = compared.PutBack(dir)
	}
	for i, c := range p.Checks {
		p.emit(protocol.EventCheckStart, c.Name+withBase, c.Run)
		again := protocol.CheckResult{Name: c.Name}
		if fault != nil {
			again.Problem, again.Tail = "could not run, as its copy of the work could not be made", fault.Error()
		} else if again, err = Run(ctx, c, dir, p.Shell, p.Log("yardstick-"+strconv.Itoa(i+1))); err != nil {
			return nil, err
		} else if !coverage().MatchString(c.Name + " " + c.Run + " " + c.Metric.Pattern) {
			again = compare(c.Metric, again, passed[i].BaseFigure)
		}
		p.emit(protocol.EventCheckEnd, c.Name+withBase, outcome(again))
		results = append(results, again)
	}
	return results, ctx.Err()
}

// blameYardstick reports whether a check that has failed passes in a copy of the result as it is.
// One that fails there too cannot be judged, and its problem then says so.
func (p Pass) blameYardstick(ctx context.Context, results []protocol.CheckResult) (blamed bool, err error) {
	if !slices.ContainsFunc(results, func(r protocol.CheckResult) bool { return !r.Passed }) {
		return false, nil
	}
	dir, discard, fault := p.Copy(ctx)
	if discard != nil {
		defer discard()
	}
	if fault != nil {
		return false, ctx.Err()
	}
	for i, c := range p.Checks {
		if results[i].Passed {
			continue
		}
		control, err := Run(ctx, c, dir, p.Shell, p.Log("copy-"+strconv.Itoa(i+1)))
		if err != nil {
			return false, err
		}
		if blamed = blamed || control.Passed; !control.Passed {
			results[i].Problem = fmt.Sprintf("cannot be judged, as it fails in a copy of the work even with the run's own tests: it %s", control.Problem)
		}
	}
	return blamed, nil
}
