package tend

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/text"
)

// commentsInGoal bounds a goal, which every turn is given. The latest are kept.
const commentsInGoal = 30

var issueNumber = text.Pattern(`^#(\d{1,9})$`)

// Goals turns `#12`, an issue's address or a label into goals as fetched. Any other text is a goal as it is.
func Goals(ctx context.Context, run *control.Run, typed, label string, pr bool) (goals []protocol.GoalToAdd, err error) {
	source, number, isAddress := forge.Page(typed)
	if short := issueNumber().FindStringSubmatch(typed); short != nil {
		number, _ = strconv.Atoi(short[1]) // They are a few digits.
	}
	fetches, config := number != 0 || label != "", run.Machine().Team.Config
	var order protocol.PullOrder
	if pr || fetches && !isAddress {
		if order, err = route(ctx, run, pr); err != nil {
			return nil, err
		}
	}
	add := func(goal protocol.GoalToAdd, issue string) {
		if order.Issue = issue; pr {
			goal.Pull, goal.Lines = new(order), append(goal.Lines, view.PullTerms(order, config)...)
		}
		goals = append(goals, goal)
	}
	if !fetches {
		add(protocol.GoalToAdd{Text: typed}, "")
		return goals, nil
	}
	if !isAddress {
		source = order.Into
	}
	site, err := forge.Connect(ctx, source.Site, run.Env)
	if err != nil {
		return nil, err
	}
	repo, issues := site.Repo(source.Name), make([]forge.Issue, 1)
	if label == "" {
		issues[0], err = repo.Issue(ctx, number)
	} else if issues, err = repo.Labelled(ctx, label); err == nil && len(issues) == 0 {
		err = fmt.Errorf("no open issue of %s has the label %q", source.Name, label)
	}
	if err != nil {
		return nil, err
	}
	for _, issue := range issues {
		name := nameOf(issue.URL, order.Into)
		goal, err := goalOf(ctx, repo, config, issue, cmp.Or(name, fmt.Sprint(source.Name, "#", issue.Number)))
		if err != nil {
			return nil, err
		}
		add(goal, name)
	}
	return goals, nil
}

// nameOf is how a pull request in a repository names an issue; "" if it cannot.
func nameOf(address string, in protocol.Repository) string {
	switch its, number, _ := forge.Page(address); {
	case number == 0 || its.Site != in.Site:
		return ""
	case strings.EqualFold(its.Name, in.Name):
		return fmt.Sprint("#", number)
	default:
		return fmt.Sprint(its.Name, "#", number)
	}
}

// goalOf quotes an issue, and the comments of those who may write.
func goalOf(ctx context.Context, repo forge.Repo, config protocol.Config, issue forge.Issue, name string) (none protocol.GoalToAdd, err error) {
	all, err := repo.Comments(ctx, issue.Number)
	if err != nil {
		return none, err
	}
	access, err := accessOf(ctx, repo, config, all, "")
	comments := slices.DeleteFunc(slices.Clone(all), func(n forge.Note) bool { return access[n.Author.Login] != forge.Writes })
	comments = comments[max(len(comments)-commentsInGoal, 0):]
	text := render("goal.md", struct {
		forge.Issue
		Name     string
		Comments []forge.Note
	}{issue, name, comments})
	return protocol.GoalToAdd{Text: setup.TidyGoal(text), Lines: view.Fetched(issue.URL, issue.Open, len(all)-len(comments))}, err
}

// route finds the repository that issues and pull requests are in, and the one that branches are pushed to.
func route(ctx context.Context, run *control.Run, pushes bool) (order protocol.PullOrder, err error) {
	git := gitcli.Git{Dir: run.Project.Root}
	pushed, _ := git.Ask(ctx, "config", "remote.pushDefault") // The next command reports a git that fails.
	if order.From, err = forge.RepositoryOf(ctx, git, cmp.Or(pushed, forge.RemoteName), "--push"); err != nil {
		return order, err
	}
	remote, chosen := homeRemote(ctx, git)
	if order.Into, err = forge.RepositoryOf(ctx, git, remote); err != nil {
		return order, err
	}
	site, err := forge.Connect(ctx, order.Into.Site, run.Env)
	if err != nil {
		return order, err
	}
	into, err := site.Repo(order.Into.Name).Repository(ctx)
	if err == nil && into.Parent != "" && !chosen {
		order.Into.Git = order.Into.Site + "/" + into.Parent + ".git"
		into, err = site.Repo(into.Parent).Repository(ctx)
	}
	if order.Into.Name, order.Base = into.Name, into.DefaultBranch; err != nil || !pushes {
		return order, err
	}
	if order.From.Site != order.Into.Site {
		return order, fmt.Errorf("branches are pushed to %s, so they cannot be proposed at %s", order.From.Site, order.Into.Site)
	}
	from, err := site.Repo(order.From.Name).Repository(ctx)
	if order.From.Name = from.Name; err == nil && !from.CanPush {
		err = fmt.Errorf("your login cannot push to %s; `gh repo fork --remote` makes a fork to push to", from.Name)
	}
	return order, err
}

// homeRemote is the one that `gh repo set-default` chose, else upstream, else origin, which alone may stand for its parent.
func homeRemote(ctx context.Context, git gitcli.Git) (remote string, chosen bool) {
	listing, _ := git.Run(ctx, "remote") // The next command reports a git that fails.
	remotes := strings.Fields(listing)
	for _, remote := range remotes {
		if resolved, _ := git.Ask(ctx, "config", "remote."+remote+".gh-resolved"); resolved == "base" {
			return remote, true
		}
	}
	if slices.Contains(remotes, "upstream") {
		return "upstream", true
	}
	return forge.RemoteName, false
}
