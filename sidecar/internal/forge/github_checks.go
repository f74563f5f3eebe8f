package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-github/v75/github"

	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

const (
	// logBytes is how much of a log's end is searched for the failure, and logLines how much is given.
	logBytes = 512 << 10
	logLines = 80
)

// outcomeOf knows the words of check runs, workflow runs and statuses. One that it does not know is no pass.
func outcomeOf(conclusion string) Outcome {
	switch conclusion {
	case "", "pending":
		return Running
	case "success":
		return Passed
	case "neutral", "skipped":
		return Skipped
	case "cancelled", "stale":
		return Cancelled
	case "action_required":
		return Held
	}
	return Failed
}

// Checks lists the latest result of each check of a commit.
func (r Repo) Checks(ctx context.Context, commit string) (checks []Check, err error) {
	// Workflows come first: one that has ended by now has all its jobs in the next list.
	workflows, err := allPages(func(page github.ListOptions) ([]*github.WorkflowRun, *github.Response, error) {
		list, response, err := r.api.Actions.ListRepositoryWorkflowRuns(ctx, r.owner, r.name, &github.ListWorkflowRunsOptions{HeadSHA: commit, ListOptions: page})
		return cmp.Or(list, &github.WorkflowRuns{}).WorkflowRuns, response, err
	})
	if err := r.explain(err, "list the workflows of %.7s", commit); err != nil && !errors.Is(err, ErrRefused) { // Actions may be off.
		return nil, err
	}
	runs, err := allPages(func(page github.ListOptions) ([]*github.CheckRun, *github.Response, error) {
		list, response, err := r.api.Checks.ListCheckRunsForRef(ctx, r.owner, r.name, commit, &github.ListCheckRunsOptions{Filter: new("latest"), ListOptions: page})
		return cmp.Or(list, &github.ListCheckRunsResults{}).CheckRuns, response, err
	})
	if err != nil {
		return nil, r.explain(err, "list the checks of %.7s", commit)
	}
	statuses, err := allPages(func(page github.ListOptions) ([]*github.RepoStatus, *github.Response, error) {
		list, response, err := r.api.Repositories.GetCombinedStatus(ctx, r.owner, r.name, commit, &page)
		return cmp.Or(list, &github.CombinedStatus{}).Statuses, response, err
	})
	if err != nil {
		return nil, r.explain(err, "list the statuses of %.7s", commit)
	}
	return slices.Concat(fromCheckRuns(runs, workflows), fromWorkflows(workflows, runs), fromStatuses(statuses, commit)), nil
}

// superseded is true of a workflow's run once the same event has started another on the commit.
func superseded(run *github.WorkflowRun, all []*github.WorkflowRun) bool {
	return slices.ContainsFunc(all, func(other *github.WorkflowRun) bool {
		return other.GetWorkflowID() == run.GetWorkflowID() && other.GetEvent() == run.GetEvent() && other.GetID() > run.GetID()
	})
}

func fromCheckRuns(runs []*github.CheckRun, workflows []*github.WorkflowRun) (checks []Check) {
	for _, run := range runs {
		if slices.ContainsFunc(workflows, func(w *github.WorkflowRun) bool {
			return w.GetCheckSuiteID() == run.GetCheckSuite().GetID() && superseded(w, workflows)
		}) {
			continue
		}
		check := Check{ID: fmt.Sprint("check/", run.GetID()), Name: oneLine(run.GetName()), Commit: run.GetHeadSHA(), Outcome: outcomeOf(run.GetConclusion())}
		if output := run.GetOutput(); check.Outcome == Failed {
			check.Summary = Visible(output.GetTitle() + "\n\n" + output.GetSummary() + "\n\n" + output.GetText())
		}
		if run.GetApp().GetSlug() == "github-actions" {
			check.Job = run.GetID()
		}
		checks = append(checks, check)
	}
	return checks
}

// fromWorkflows adds what the jobs do not show: a workflow that has more to run, waits for approval, or could not start.
func fromWorkflows(workflows []*github.WorkflowRun, jobs []*github.CheckRun) (checks []Check) {
	for _, w := range workflows {
		outcome := outcomeOf(w.GetConclusion())
		hasJobs := slices.ContainsFunc(jobs, func(job *github.CheckRun) bool { return job.GetCheckSuite().GetID() == w.GetCheckSuiteID() })
		if !superseded(w, workflows) && (outcome == Running || outcome == Held || outcome == Failed && !hasJobs) {
			checks = append(checks, Check{
				ID: fmt.Sprint("workflow/", w.GetID()), Name: oneLine(w.GetName()), Commit: w.GetHeadSHA(), Outcome: outcome,
				Summary: "The workflow started no job, as when its file is not valid.",
			})
		}
	}
	return checks
}

func fromStatuses(statuses []*github.RepoStatus, commit string) (checks []Check) {
	for _, s := range statuses {
		checks = append(checks, Check{
			ID: fmt.Sprint("status/", s.GetID()), Name: oneLine(s.GetContext()), Commit: commit, Outcome: outcomeOf(s.GetState()), Summary: oneLine(s.GetDescription()),
		})
	}
	return checks
}

// Log is the end of what a check printed, up to its failure, or else its summary.
func (r Repo) Log(ctx context.Context, check Check) (string, error) {
	if check.Job == 0 {
		return lastLines(check.Summary), nil
	}
	// The library would hand back the redirect, with no word of why it was refused one.
	request, err := r.api.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/actions/jobs/%d/logs", r.Name, check.Job), nil)
	if err != nil {
		return "", err
	}
	tail := proc.NewTail(logBytes)
	_, err = r.api.Do(ctx, request, tail)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // The address of a log is itself a credential.
	}
	if err = r.explain(err, "read the log of %s", check.Name); errors.Is(err, ErrRefused) { // It has expired, or the login may not read it.
		return lastLines(check.Summary), nil
	}
	return upToFailure(strings.ReplaceAll(tail.String(), r.token, "***")), err
}

var logStamp = text.Pattern(`(?m)^\d{4}-\d\d-\d\dT[\d:.]+Z ?`)

// upToFailure leaves out the cleaning up that follows a job's last error.
func upToFailure(log string) string {
	if at := strings.LastIndex(log, "##[error]"); at >= 0 {
		line, _, _ := strings.Cut(log[at:], "\n")
		log = log[:at] + line
	}
	return lastLines(logStamp().ReplaceAllString(plain(ansi.Strip(log)), ""))
}

func lastLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	lines = lines[max(len(lines)-logLines, 0):]
	for i, line := range lines {
		lines[i] = words.Cut(line, 300)
	}
	return strings.Join(lines, "\n")
}

// Rerun runs the job of a check again.
func (r Repo) Rerun(ctx context.Context, check Check) error {
	_, err := r.api.Actions.RerunJobByID(ctx, r.owner, r.name, check.Job)
	return r.explain(err, "run %s again", check.Name)
}
