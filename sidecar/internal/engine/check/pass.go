package check

import (
	"context"
	"fmt"
	"strconv"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/workspace"
)

// Place makes a throw-away workspace and sets it up. It returns the project's folder
// there and, once there is anything to remove, the way to remove it.
type Place func(ctx context.Context) (dir string, discard func(), err error)

// Pass is one run through a list of checks, in one workspace.
type Pass struct {
	Checks []protocol.Check
	Dir    string
	Shell  workspace.Shell
	// Log gives the file that keeps the output of one command.
	Log func(name string) string
	// Emit, if set, is told as each check starts and ends.
	Emit func(protocol.Event)

	// Base is what metrics are compared with; with none, they are only measured.
	Base Place
	// Copy, if Dir is not made as Base is, gives Dir's files in a place that is.
	Copy Place
	// OpeningResults holds what the same checks made of the base, if that is known.
	OpeningResults []protocol.CheckResult
	// Commit, if set, is put to its hook as the last check.
	Commit *Commit
}

// Run runs every check, so that one report shows all that is red. An error
// means that the work could not be judged, through no fault of its own.
func (p Pass) Run(ctx context.Context) (results []protocol.CheckResult, err error) {
	if len(p.Checks) == 0 && p.Commit == nil {
		return nil, nil
	}
	ctx, release, err := p.takePorts(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	for i, c := range p.Checks {
		p.emit(protocol.EventCheckStart, c.Name, c.Run)
		result, err := p.judge(ctx, i)
		if err != nil {
			return nil, err
		}
		p.emit(protocol.EventCheckEnd, c.Name, outcome(result))
		results = append(results, result)
	}
	if p.Commit == nil {
		return results, nil
	}
	hooked, err := p.judgeCommit(ctx)
	if err != nil {
		return nil, fmt.Errorf("the pre-commit hook cannot judge the work: %w", err)
	}
	return append(results, hooked...), nil
}

func (p Pass) emit(kind protocol.EventType, name, text string) {
	if p.Emit != nil {
		p.Emit(protocol.Event{Type: kind, From: name, Text: text})
	}
}

func (p Pass) judge(ctx context.Context, i int) (protocol.CheckResult, error) {
	c, number := p.Checks[i], strconv.Itoa(i+1)
	result, err := Run(ctx, c, p.Dir, p.Shell, p.Log(number))
	if err != nil || result.Figure == nil || p.Base == nil {
		return result, err
	}
	if i < len(p.OpeningResults) && p.OpeningResults[i].Figure != nil {
		return compare(c.Metric, result, p.OpeningResults[i].Figure), nil
	}
	base, err := p.Base.Run(ctx, c, p.Shell, p.Log("base-"+number))
	if err == nil && base.Figure == nil {
		err = p.faultInSetUp(ctx, i, base)
	}
	if err != nil {
		return result, fmt.Errorf("the check %q cannot be judged, as its base cannot be measured: %w", c.Name, err)
	}
	return compare(c.Metric, result, base.Figure), nil
}

// faultInSetUp is nil if it is the base's own files that give no figure, as with a benchmark that the run wrote.
func (p Pass) faultInSetUp(ctx context.Context, i int, base protocol.CheckResult) error {
	if refusal := Refusal(base.Problem); refusal != "" {
		return fmt.Errorf("it %s", refusal)
	}
	if gaveNoneInDir := i < len(p.OpeningResults); gaveNoneInDir || p.Copy == nil {
		return nil
	}
	control, err := p.Copy.Run(ctx, p.Checks[i], p.Shell, p.Log("copy-"+strconv.Itoa(i+1)))
	if err == nil && control.Figure == nil {
		err = fmt.Errorf(`in a copy, even of the work, it %s; see %s. "laneCopy" or "laneSetup" in .autodev/config.json can give a copy what it lacks`, control.Problem, control.Log)
	}
	return err
}

// Run runs c in a workspace that is made for it. If that cannot be done, it is
// an error: such a check has neither passed nor failed.
func (place Place) Run(ctx context.Context, c protocol.Check, shell workspace.Shell, logPath string) (protocol.CheckResult, error) {
	return Pass{Shell: shell}.runIn(ctx, place, func(dir string) (protocol.CheckResult, error) { return Run(ctx, c, dir, shell, logPath) })
}

// runIn makes a workspace for one command, and holds the granted ports until it is discarded.
func (p Pass) runIn(ctx context.Context, place Place, run func(dir string) (protocol.CheckResult, error)) (protocol.CheckResult, error) {
	ctx, release, err := p.takePorts(ctx)
	if err != nil {
		return protocol.CheckResult{}, err
	}
	defer release()
	dir, discard, err := place(ctx)
	if discard != nil {
		defer discard()
	}
	if err != nil {
		return protocol.CheckResult{}, err
	}
	return run(dir)
}
