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
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/text"
)

// commentsInGoal bounds a goal, which every turn is given. The latest are kept.
const commentsInGoal = 30

var issueNumber = text.Pattern(`^#(\d{1,9})$`)

// Goal is one to add to the queue.
type Goal struct {
	Text string
	// Issue is the address of the one that it was fetched from, if any.
	Issue string
	// Pull is nil unless a pull request was asked for.
	Pull *protocol.PullOrder
	// Lines are for the confirmation: the text as fetched, and what a pull request entails.
	Lines []protocol.Line
}

// Goals turns `#12`, an issue's address or a label into goals as fetched. Any other text is a goal as it is.
func Goals(ctx context.Context, run *control.Run, typed, label string, pr bool) ([]Goal, error) {
	source, number, isAddress := forge.Page(strings.TrimSpace(typed))
	if short := issueNumber().FindStringSubmatch(strings.TrimSpace(typed)); short != nil {
		number, _ = strconv.Atoi(short[1]) // They are a few digits.
	}
	if number == 0 && label == "" && !pr {
		return []Goal{{Text: typed}}, nil
	}
	config := protocol.DefaultConfig()
	if team, _, err := run.Team(); err == nil { // A new project has none yet.
		config = team.Config
	}
	var order protocol.PullOrder
	var err error
	if pr || !isAddress {
		if order, err = route(ctx, run, pr); err != nil {
			return nil, err
		}
	}
	goals := []Goal{{Text: typed}}
	if !isAddress {
		source = order.Into
	}
	if number != 0 || label != "" {
		if goals, err = fetch(ctx, run, config, source, order.Into, number, label); err != nil {
			return nil, err
		}
	}
	for i, goal := range goals {
		if pr {
			goals[i].Pull = new(order)
			goals[i].Pull.Issue = nameOf(goal.Issue, order.Into)
			goals[i].Lines = append(goal.Lines, view.PullTerms(order, config)...)
		}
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

func fetch(ctx context.Context, run *control.Run, config protocol.Config, source, home protocol.Repository, number int, label string) (goals []Goal, err error) {
	site, err := forge.Connect(ctx, source.Site, run.Env)
	if err != nil {
		return nil, err
	}
	issues := make([]forge.Issue, 1)
	if label == "" {
		issues[0], err = site.Issue(ctx, source.Name, number)
	} else if issues, err = site.Labelled(ctx, source.Name, label); err == nil && len(issues) == 0 {
		err = fmt.Errorf("no open issue of %s has the label %q", source.Name, label)
	}
	if err != nil {
		return nil, err
	}
	for _, issue := range issues {
		all, err := site.Comments(ctx, source.Name, issue.Number)
		if err != nil {
			return nil, err
		}
		access, err := accessOf(ctx, site, source.Name, config, all, "")
		if err != nil {
			return nil, err
		}
		comments := slices.DeleteFunc(slices.Clone(all), func(n forge.Note) bool { return access[n.Author.Login] != forge.Writes })
		comments = comments[max(len(comments)-commentsInGoal, 0):]
		text := render("goal.md", struct {
			forge.Issue
			Name     string
			Comments []forge.Note
		}{issue, cmp.Or(nameOf(issue.URL, home), fmt.Sprint(source.Name, "#", issue.Number)), comments})
		goals = append(goals, Goal{Text: text, Issue: issue.URL, Lines: view.Fetched(issue.URL, issue.Open, len(all)-len(comments))})
	}
	return goals, nil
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
	into, err := site.Repository(ctx, order.Into.Name)
	if err == nil && into.Parent != "" && !chosen {
		order.Into.Git = order.Into.Site + "/" + into.Parent + ".git"
		into, err = site.Repository(ctx, into.Parent)
	}
	if order.Into.Name, order.Base = into.Name, into.DefaultBranch; err != nil || !pushes {
		return order, err
	}
	if order.From.Site != order.Into.Site {
		return order, fmt.Errorf("branches are pushed to %s, so they cannot be proposed at %s", order.From.Site, order.Into.Site)
	}
	from, err := site.Repository(ctx, order.From.Name)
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
