package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/google/go-github/v75/github"

	"autodev/sidecar/internal/words"
)

const (
	pageSize = 100
	// refusalMemory is how long it is taken as read that someone has no write access.
	refusalMemory = 10 * time.Minute
	// gitToken is the variable that git's credential helper reads, so that the token is on no command line.
	gitToken = "AUTODEV_FORGE_TOKEN"
)

// gitHub is the Forge of GitHub and of GitHub Enterprise.
type gitHub struct {
	api         *github.Client
	site, token string

	mu      sync.Mutex
	readers map[string]reader
}

// reader is someone who was found to have no write access, or none that can be seen.
type reader struct {
	access Access
	asked  time.Time
}

// Connect gives the forge at a site, on the user's login. It asks the site nothing yet.
func Connect(ctx context.Context, site string, env []string) (Forge, error) {
	api, err := apiOf(site)
	if err != nil {
		return nil, err
	}
	token, err := tokenFor(ctx, site, env)
	if err != nil {
		return nil, err
	}
	client := github.NewClient(&http.Client{Transport: newTransport(api, token), Timeout: 2 * time.Minute})
	client.BaseURL, client.UserAgent, client.DisableRateLimitCheck = api, "autodev", true // The transport sees to limits.
	return &gitHub{api: client, site: site, token: token, readers: map[string]reader{}}, nil
}

func apiOf(site string) (*url.URL, error) {
	api, err := url.Parse(site)
	switch {
	case err != nil:
		return nil, err
	case api.Scheme != "https" && !isLoopback(api.Hostname()):
		return nil, fmt.Errorf("%s would be sent your login unencrypted; use an address that begins with https://", site)
	case api.Host == publicHost || strings.HasSuffix(api.Host, ".ghe.com"):
		api.Host, api.Path = "api."+api.Host, "/"
	default:
		api.Path = "/api/v3/"
	}
	return api, nil
}

func (g *gitHub) Git() (config, env []string) {
	// The empty helper comes first, so that none of the user's is told to store the token.
	key := "credential." + g.site + ".helper="
	return []string{key, key + `!f() { echo username=x-access-token; echo "password=$` + gitToken + `"; }; f`}, []string{gitToken + "=" + g.token}
}

// explain says what was being done, and marks what is no use trying again.
func (g *gitHub) explain(err error, doing string, args ...any) error {
	if err == nil {
		return nil
	}
	doing = fmt.Sprintf(doing, args...)
	if wait, ok := errors.AsType[*WaitError](err); ok {
		return wait
	}
	answer, ok := errors.AsType[*github.ErrorResponse](err)
	if !ok {
		return fmt.Errorf("%s: %w", doing, err)
	}
	said := answer.Message
	for _, fault := range answer.Errors {
		said += " " + fault.Message
	}
	said = words.Cut(plain(strings.ReplaceAll(said, g.token, "")), 300)
	switch code := answer.Response.StatusCode; {
	case code == http.StatusUnauthorized:
		return fmt.Errorf("%s: %w: %s", doing, ErrLogin, loginFix(g.site))
	case code < http.StatusInternalServerError:
		return fmt.Errorf("%s: %w with %d: %s", doing, ErrRefused, code, said)
	default:
		return fmt.Errorf("%s: %s failed with %d", doing, g.site, code)
	}
}

func statusOf(err error) int {
	if answer, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return answer.Response.StatusCode
	}
	return 0
}

// allPages follows a list to its end.
func allPages[T any](get func(github.ListOptions) ([]T, *github.Response, error)) (all []T, err error) {
	for page := 1; page != 0; {
		items, response, err := get(github.ListOptions{Page: page, PerPage: pageSize})
		if err != nil {
			return nil, err
		}
		// A full page that is unchanged says nothing of one that has since been added after it.
		if all = append(all, items...); response.NextPage == 0 && len(items) == pageSize {
			response.NextPage = page + 1
		}
		page = response.NextPage
	}
	return all, nil
}

func split(repo string) (owner, name string) {
	owner, name, _ = strings.Cut(repo, "/")
	return owner, name
}

func (g *gitHub) Repository(ctx context.Context, repo string) (Repository, error) {
	owner, name := split(repo)
	found, _, err := g.api.Repositories.Get(ctx, owner, name)
	rights := found.GetPermissions()
	return Repository{
		Name: found.GetFullName(), DefaultBranch: found.GetDefaultBranch(), Parent: found.GetParent().GetFullName(),
		CanPush: rights["push"] || !rights["pull"], // An app's token is told of no rights at all.
	}, g.explain(err, "look up %s", repo)
}

func (g *gitHub) Access(ctx context.Context, repo string, who Author) (Access, error) {
	if who.Bot || who.Login == "" {
		return Reads, nil
	} else if who.Standing == "OWNER" {
		return Writes, nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	key := repo + " " + who.Login
	if known := g.readers[key]; time.Since(known.asked) < refusalMemory {
		return known.access, nil
	}
	owner, name := split(repo)
	level, _, err := g.api.Repositories.GetPermissionLevel(ctx, owner, name, who.Login)
	access := Reads
	switch status := statusOf(err); {
	case level.GetPermission() == "admin", level.GetPermission() == "write":
		return Writes, nil
	case status == http.StatusForbidden, status == http.StatusNotFound:
		// Only those who can push may ask. A member or a collaborator may well have no more than read access.
		if who.Standing == "MEMBER" || who.Standing == "COLLABORATOR" {
			access = MayWrite
		}
	case err != nil:
		return Reads, g.explain(err, "look up the rights of %s", who.Login)
	}
	g.readers[key] = reader{access, time.Now()}
	return access, nil
}

func authorOf(user *github.User, standing string) Author {
	return Author{Login: user.GetLogin(), Bot: user.GetType() == "Bot", Standing: standing}
}

func issueOf(issue *github.Issue) Issue {
	return Issue{
		Number: issue.GetNumber(), Title: oneLine(issue.GetTitle()), Text: Visible(issue.GetBody()), URL: issue.GetHTMLURL(),
		Author: authorOf(issue.User, issue.GetAuthorAssociation()), Open: issue.GetState() == "open",
	}
}

func (g *gitHub) Issue(ctx context.Context, repo string, number int) (Issue, error) {
	owner, name := split(repo)
	issue, _, err := g.api.Issues.Get(ctx, owner, name, number)
	if err != nil {
		return Issue{}, g.explain(err, "read the issue %s#%d", repo, number)
	} else if issue.IsPullRequest() {
		return Issue{}, fmt.Errorf("%s#%d is a pull request; name an issue, or write the goal out", repo, number)
	}
	return issueOf(issue), nil
}

func (g *gitHub) Labelled(ctx context.Context, repo, label string) (issues []Issue, err error) {
	owner, name := split(repo)
	all, err := allPages(func(page github.ListOptions) ([]*github.Issue, *github.Response, error) {
		return g.api.Issues.ListByRepo(ctx, owner, name, &github.IssueListByRepoOptions{
			State: "open", Labels: []string{label}, Sort: "created", Direction: "asc", ListOptions: page,
		})
	})
	for _, issue := range all {
		if !issue.IsPullRequest() {
			issues = append(issues, issueOf(issue))
		}
	}
	return issues, g.explain(err, "list the issues of %s", repo)
}
