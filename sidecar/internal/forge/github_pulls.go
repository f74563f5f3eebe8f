package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v75/github"

	"autodev/sidecar/internal/text"
)

func pullOf(pull *github.PullRequest) Pull {
	if pull == nil {
		return Pull{}
	}
	return Pull{
		Number: pull.GetNumber(), URL: pull.GetHTMLURL(), Author: pull.GetUser().GetLogin(), Head: pull.GetHead().GetSHA(), Base: pull.GetBase().GetRef(),
		Draft: pull.GetDraft(), Closed: pull.GetState() == "closed", Merged: pull.MergedAt != nil, Mergeable: pull.Mergeable,
	}
}

// head is how GitHub names a branch that may be in a fork.
func (p Proposal) head() string {
	owner, _ := split(p.From)
	return owner + ":" + p.Branch
}

func (g *gitHub) FindPull(ctx context.Context, p Proposal) (*Pull, error) {
	owner, name := split(p.Into)
	found, _, err := g.api.PullRequests.List(ctx, owner, name, &github.PullRequestListOptions{State: "all", Head: p.head(), Sort: "created", Direction: "desc"})
	for _, pull := range found {
		if pull.GetHead().GetRef() == p.Branch { // GitHub ignores a filter that it cannot make out.
			return new(pullOf(pull)), nil
		}
	}
	return nil, g.explain(err, "look for a pull request of %s", p.Branch)
}

func (g *gitHub) OpenPull(ctx context.Context, p Proposal) (Pull, error) {
	owner, name := split(p.Into)
	request := &github.NewPullRequest{Title: &p.Title, Body: &p.Body, Head: new(p.head()), Base: &p.Base, Draft: &p.Draft}
	if forkOwner, fork := split(p.From); p.From != p.Into && forkOwner == owner {
		request.HeadRepo = &fork
	}
	pull, _, err := g.api.PullRequests.Create(ctx, owner, name, request)
	if p.Draft && statusOf(err) == http.StatusUnprocessableEntity && strings.Contains(err.Error(), "Draft pull requests are not supported") {
		p.Draft, p.Title = false, "Draft: "+p.Title
		return g.OpenPull(ctx, p)
	}
	return pullOf(pull), g.explain(err, "open a pull request in %s", p.Into)
}

func (g *gitHub) Pull(ctx context.Context, repo string, number int) (Pull, error) {
	owner, name := split(repo)
	pull, _, err := g.api.PullRequests.Get(ctx, owner, name, number)
	return pullOf(pull), g.explain(err, "read the pull request %s#%d", repo, number)
}

func (g *gitHub) Retarget(ctx context.Context, repo string, number int, base string) error {
	owner, name := split(repo)
	_, _, err := g.api.PullRequests.Edit(ctx, owner, name, number, &github.PullRequest{Base: &github.PullRequestBranch{Ref: &base}})
	return g.explain(err, "move %s#%d onto %s", repo, number, base)
}

// A reply begins with its mark, in a comment that GitHub does not show.
const markFormat = "<!-- autodev %s -->"

var markPattern = text.Pattern(`^` + fmt.Sprintf(markFormat, `(\S+)`))

func noteOf(kind string, id int64, author Author, body string, at github.Timestamp) Note {
	note := Note{ID: fmt.Sprint(kind, "/", id), Author: author, Text: Visible(body), At: at.Time}
	if mark := markPattern().FindStringSubmatch(body); mark != nil {
		note.Mark = mark[1]
	}
	return note
}

func (g *gitHub) Comments(ctx context.Context, repo string, issue int) (notes []Note, err error) {
	owner, name := split(repo)
	comments, err := allPages(func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		return g.api.Issues.ListComments(ctx, owner, name, issue, &github.IssueListCommentsOptions{ListOptions: page})
	})
	for _, c := range comments {
		notes = append(notes, noteOf("comment", c.GetID(), authorOf(c.User, c.GetAuthorAssociation()), c.GetBody(), c.GetCreatedAt()))
	}
	return notes, g.explain(err, "read the comments on %s#%d", repo, issue)
}

// Notes reads three lists. Line comments come before reviews, so that the review of each is known.
func (g *gitHub) Notes(ctx context.Context, repo string, number int) ([]Note, error) {
	notes, err := g.Comments(ctx, repo, number)
	if err != nil {
		return nil, err
	}
	owner, name := split(repo)
	onLines, err := allPages(func(page github.ListOptions) ([]*github.PullRequestComment, *github.Response, error) {
		return g.api.PullRequests.ListComments(ctx, owner, name, number, &github.PullRequestListCommentsOptions{ListOptions: page})
	})
	if err != nil {
		return nil, g.explain(err, "read the review comments on %s#%d", repo, number)
	}
	reviews, err := allPages(func(page github.ListOptions) ([]*github.PullRequestReview, *github.Response, error) {
		return g.api.PullRequests.ListReviews(ctx, owner, name, number, &page)
	})
	if err != nil {
		return nil, g.explain(err, "read the reviews of %s#%d", repo, number)
	}
	void := map[int64]bool{}
	for _, r := range reviews {
		if void[r.GetID()] = r.GetState() == "PENDING" || r.GetState() == "DISMISSED"; !void[r.GetID()] {
			notes = append(notes, noteOf("review", r.GetID(), authorOf(r.User, r.GetAuthorAssociation()), r.GetBody(), r.GetSubmittedAt()))
		}
	}
	for _, c := range onLines {
		if void[c.GetPullRequestReviewID()] {
			continue
		}
		note := noteOf("line", c.GetID(), authorOf(c.User, c.GetAuthorAssociation()), c.GetBody(), c.GetCreatedAt())
		note.Thread, note.Place = cmp.Or(c.GetInReplyTo(), c.GetID()), oneLine(c.GetPath())
		if line := cmp.Or(c.GetLine(), c.GetOriginalLine()); line != 0 {
			note.Place += fmt.Sprint(":", line)
		}
		notes = append(notes, note)
	}
	slices.SortStableFunc(notes, func(a, b Note) int { return a.At.Compare(b.At) })
	return notes, nil
}

func (g *gitHub) Reply(ctx context.Context, repo string, number int, thread int64, mark, text string) (err error) {
	owner, name := split(repo)
	comment := &github.IssueComment{Body: new(fmt.Sprintf(markFormat, mark) + "\n\n" + text)}
	if thread == 0 {
		_, _, err = g.api.Issues.CreateComment(ctx, owner, name, number, comment)
		return g.explain(err, "comment on %s#%d", repo, number)
	}
	// The library has only the older way to reply, whose request GitHub's description does not allow.
	request, err := g.api.NewRequest(http.MethodPost, fmt.Sprintf("repos/%s/pulls/%d/comments/%d/replies", repo, number, thread), comment)
	if err == nil {
		_, err = g.api.Do(ctx, request, nil)
	}
	return g.explain(err, "reply on %s#%d", repo, number)
}
