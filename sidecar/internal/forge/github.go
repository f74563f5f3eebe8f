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
)

// Site is GitHub or a GitHub Enterprise, on the user's login.
type Site struct {
	api            *github.Client
	address, token string

	mu      sync.Mutex
	readers map[string]reader
}

// Repo is a repository on a site, with its issues and pull requests.
// What people wrote comes back as Visible leaves it. Any call may return a *WaitError.
type Repo struct {
	*Site
	// Name is OWNER/NAME.
	Name        string
	owner, name string
}

// Repo names one of the site's repositories.
func (s *Site) Repo(fullName string) Repo {
	owner, name, _ := strings.Cut(fullName, "/")
	return Repo{s, fullName, owner, name}
}

// reader is someone who was found to have no write access, or none that can be seen.
type reader struct {
	access Access
	asked  time.Time
}

// Connect finds the user's login to a site. It asks the site nothing yet.
func Connect(ctx context.Context, site string, env []string) (*Site, error) {
	api, err := apiOf(site)
	if err != nil {
		return nil, err
	}
	token, err := tokenFor(ctx, site, env)
	if err != nil {
		return nil, err
	}
	client := github.NewClient(&http.Client{Transport: &transport{api: api, token: token, answers: map[string]answer{}}, Timeout: 2 * time.Minute})
	client.BaseURL, client.UserAgent, client.DisableRateLimitCheck = api, "autodev", true // The transport sees to limits.
	return &Site{api: client, address: site, token: token, readers: map[string]reader{}}, nil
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

// explain says what was being done, and marks what is no use trying again.
func (s *Site) explain(err error, doing string, args ...any) error {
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
	said = words.Cut(plain(strings.ReplaceAll(said, s.token, "")), 300)
	switch code := answer.Response.StatusCode; {
	case code == http.StatusUnauthorized:
		return fmt.Errorf("%s: %w: %s", doing, ErrLogin, loginFix(s.address))
	case code < http.StatusInternalServerError:
		return fmt.Errorf("%s: %w with %d: %s", doing, ErrRefused, code, said)
	default:
		return fmt.Errorf("%s: %s failed with %d", doing, s.address, code)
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

// Repository is what the site says of it.
func (r Repo) Repository(ctx context.Context) (Repository, error) {
	found, _, err := r.api.Repositories.Get(ctx, r.owner, r.name)
	rights := found.GetPermissions()
	return Repository{
		Name: found.GetFullName(), DefaultBranch: found.GetDefaultBranch(), Parent: found.GetParent().GetFullName(),
		CanPush: rights["push"] || !rights["pull"], // An app's token is told of no rights at all.
	}, r.explain(err, "look up %s", r.Name)
}

// Access says whether someone may write to it.
func (r Repo) Access(ctx context.Context, who Author) (Access, error) {
	if who.Bot || who.Login == "" {
		return Reads, nil
	} else if who.Association == "OWNER" {
		return Writes, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	key := r.Name + " " + who.Login
	if known := r.readers[key]; time.Since(known.asked) < refusalMemory {
		return known.access, nil
	}
	level, _, err := r.api.Repositories.GetPermissionLevel(ctx, r.owner, r.name, who.Login)
	access := Reads
	switch status := statusOf(err); {
	case level.GetPermission() == "admin", level.GetPermission() == "write":
		return Writes, nil
	case status == http.StatusForbidden, status == http.StatusNotFound:
		// Only those who can push may ask. A member or a collaborator may well have no more than read access.
		if who.Association == "MEMBER" || who.Association == "COLLABORATOR" {
			access = MayWrite
		}
	case err != nil:
		return Reads, r.explain(err, "look up the rights of %s", who.Login)
	}
	r.readers[key] = reader{access, time.Now()}
	return access, nil
}

func authorOf(user *github.User, association string) Author {
	return Author{Login: user.GetLogin(), Bot: user.GetType() == "Bot", Association: association}
}

func issueOf(issue *github.Issue) Issue {
	return Issue{
		Number: issue.GetNumber(), Title: oneLine(issue.GetTitle()), Text: Visible(issue.GetBody()), URL: issue.GetHTMLURL(),
		Author: authorOf(issue.User, issue.GetAuthorAssociation()), Open: issue.GetState() == "open",
	}
}

// Issue refuses the number of a pull request.
func (r Repo) Issue(ctx context.Context, number int) (Issue, error) {
	issue, _, err := r.api.Issues.Get(ctx, r.owner, r.name, number)
	if err != nil {
		return Issue{}, r.explain(err, "read the issue %s#%d", r.Name, number)
	} else if issue.IsPullRequest() {
		return Issue{}, fmt.Errorf("%s#%d is a pull request; name an issue, or write the goal out", r.Name, number)
	}
	return issueOf(issue), nil
}

// Labelled lists the open issues that have a label, oldest first.
func (r Repo) Labelled(ctx context.Context, label string) (issues []Issue, err error) {
	all, err := allPages(func(page github.ListOptions) ([]*github.Issue, *github.Response, error) {
		return r.api.Issues.ListByRepo(ctx, r.owner, r.name, &github.IssueListByRepoOptions{
			State: "open", Labels: []string{label}, Sort: "created", Direction: "asc", ListOptions: page,
		})
	})
	for _, issue := range all {
		if !issue.IsPullRequest() {
			issues = append(issues, issueOf(issue))
		}
	}
	return issues, r.explain(err, "list the issues of %s", r.Name)
}
