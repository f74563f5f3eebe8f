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
	owner, _, _ := strings.Cut(p.From, "/")
	return owner + ":" + p.Branch
}

// FindPull gives the newest pull request of a proposal's branch, in any state, or nil.
func (r Repo) FindPull(ctx context.Context, p Proposal) (*Pull, error) {
	found, _, err := r.api.PullRequests.List(ctx, r.owner, r.name, &github.PullRequestListOptions{State: "all", Head: p.head(), Sort: "created", Direction: "desc"})
	for _, pull := range found {
		if pull.GetHead().GetRef() == p.Branch { // GitHub ignores a filter that it cannot make out.
			return new(pullOf(pull)), nil
		}
	}
	return nil, r.explain(err, "look for a pull request of %s", p.Branch)
}

// OpenPull marks the title instead, where there can be no draft.
func (r Repo) OpenPull(ctx context.Context, p Proposal) (Pull, error) {
	request := &github.NewPullRequest{Title: &p.Title, Body: &p.Body, Head: new(p.head()), Base: &p.Base, Draft: &p.Draft}
	if fork := r.Repo(p.From); fork != r && fork.owner == r.owner {
		request.HeadRepo = &fork.name
	}
	pull, _, err := r.api.PullRequests.Create(ctx, r.owner, r.name, request)
	if p.Draft && statusOf(err) == http.StatusUnprocessableEntity && strings.Contains(err.Error(), "Draft pull requests are not supported") {
		p.Draft, p.Title = false, "Draft: "+p.Title
		return r.OpenPull(ctx, p)
	}
	return pullOf(pull), r.explain(err, "open a pull request in %s", r.Name)
}

// Pull reads one by its number.
func (r Repo) Pull(ctx context.Context, number int) (Pull, error) {
	pull, _, err := r.api.PullRequests.Get(ctx, r.owner, r.name, number)
	return pullOf(pull), r.explain(err, "read the pull request %s#%d", r.Name, number)
}

// Retarget gives a pull request another base.
func (r Repo) Retarget(ctx context.Context, number int, base string) error {
	_, _, err := r.api.PullRequests.Edit(ctx, r.owner, r.name, number, &github.PullRequest{Base: &github.PullRequestBranch{Ref: &base}})
	return r.explain(err, "move %s#%d onto %s", r.Name, number, base)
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

// Comments lists those of an issue, or of a pull request's own conversation.
func (r Repo) Comments(ctx context.Context, issue int) (notes []Note, err error) {
	comments, err := allPages(func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		return r.api.Issues.ListComments(ctx, r.owner, r.name, issue, &github.IssueListCommentsOptions{ListOptions: page})
	})
	for _, c := range comments {
		notes = append(notes, noteOf("comment", c.GetID(), authorOf(c.User, c.GetAuthorAssociation()), c.GetBody(), c.GetCreatedAt()))
	}
	return notes, r.explain(err, "read the comments on %s#%d", r.Name, issue)
}

// Notes lists all that has been said on a pull request, oldest first.
// Line comments are read before reviews, so that the review of each is known.
func (r Repo) Notes(ctx context.Context, number int) ([]Note, error) {
	notes, err := r.Comments(ctx, number)
	if err != nil {
		return nil, err
	}
	onLines, err := allPages(func(page github.ListOptions) ([]*github.PullRequestComment, *github.Response, error) {
		return r.api.PullRequests.ListComments(ctx, r.owner, r.name, number, &github.PullRequestListCommentsOptions{ListOptions: page})
	})
	if err != nil {
		return nil, r.explain(err, "read the review comments on %s#%d", r.Name, number)
	}
	reviews, err := allPages(func(page github.ListOptions) ([]*github.PullRequestReview, *github.Response, error) {
		return r.api.PullRequests.ListReviews(ctx, r.owner, r.name, number, &page)
	})
	if err != nil {
		return nil, r.explain(err, "read the reviews of %s#%d", r.Name, number)
	}
	void := map[int64]bool{}
	for _, review := range reviews {
		if void[review.GetID()] = review.GetState() == "PENDING" || review.GetState() == "DISMISSED"; !void[review.GetID()] {
			notes = append(notes, noteOf("review", review.GetID(), authorOf(review.User, review.GetAuthorAssociation()), review.GetBody(), review.GetSubmittedAt()))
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

// Reply adds to a Note's Thread. The reply comes back from Notes with its mark.
func (r Repo) Reply(ctx context.Context, number int, thread int64, mark, text string) (err error) {
	comment := &github.IssueComment{Body: new(fmt.Sprintf(markFormat, mark) + "\n\n" + text)}
	if thread == 0 {
		_, _, err = r.api.Issues.CreateComment(ctx, r.owner, r.name, number, comment)
		return r.explain(err, "comment on %s#%d", r.Name, number)
	}
	// The library has only the older way to reply, whose request GitHub's description does not allow.
	request, err := r.api.NewRequest(http.MethodPost, fmt.Sprintf("repos/%s/pulls/%d/comments/%d/replies", r.Name, number, thread), comment)
	if err == nil {
		_, err = r.api.Do(ctx, request, nil)
	}
	return r.explain(err, "reply on %s#%d", r.Name, number)
}
