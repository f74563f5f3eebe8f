package forgetest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

func refusal(status int, message string) (int, any) {
	if status == http.StatusUnprocessableEntity {
		return status, object{"message": "Validation Failed", "errors": []object{{"code": "custom", "message": message}}}
	}
	return status, object{"message": message}
}

func (r *repository) rightOf(login string) string {
	if strings.HasPrefix(r.name, login+"/") {
		return "admin"
	}
	return cmp.Or(r.rights[login], "read")
}

func (s *Server) answer(operation string, r request) (int, any) {
	repo := s.repos[r.PathValue("owner")+"/"+r.PathValue("repo")]
	if repo == nil {
		return refusal(http.StatusNotFound, "Not Found")
	}
	if number := cmp.Or(r.number("issue_number"), r.number("pull_number")); number != 0 && repo.items[number] == nil {
		return refusal(http.StatusNotFound, "Not Found")
	} else if number != 0 {
		return s.answerOn(repo, repo.items[number], operation, r)
	}
	canPush, query, list := repo.rightOf(User) != "read", r.URL.Query(), []object{}
	switch operation {
	case "repos/get":
		about := object{"full_name": repo.name, "default_branch": "main", "permissions": object{"pull": true, "push": canPush}}
		if repo.parent != "" {
			about["parent"] = object{"full_name": repo.parent}
		}
		return http.StatusOK, about
	case "repos/get-collaborator-permission-level":
		if !canPush {
			return refusal(http.StatusForbidden, "Must have push access to view collaborator permission.")
		}
		return http.StatusOK, object{"permission": repo.rightOf(r.PathValue("username"))}
	case "issues/list-for-repo", "pulls/list":
		for _, number := range slices.Sorted(maps.Keys(repo.items)) {
			if item := repo.items[number]; operation == "pulls/list" && item.head() == query.Get("head") {
				list = slices.Insert(list, 0, s.pull(repo, item))
			} else if operation != "pulls/list" && item.Label == query.Get("labels") && item.State == query.Get("state") {
				list = append(list, s.issue(repo, item))
			}
		}
		return http.StatusOK, r.page(list)
	case "pulls/create":
		return s.open(repo, r.body)
	}
	return s.answerOfChecks(operation, r, canPush)
}

func (i *Item) head() string {
	owner, _, _ := strings.Cut(i.From, "/")
	return owner + ":" + i.Branch
}

func (s *Server) open(repo *repository, body object) (int, any) {
	owner, branch, _ := strings.Cut(body["head"].(string), ":")
	item := &Item{
		Number: 1, Title: body["title"].(string), Body: body["body"].(string), Draft: body["draft"] == true, State: "open",
		From: owner + repo.name[strings.Index(repo.name, "/"):], Branch: branch, Base: body["base"].(string),
	}
	for _, other := range repo.items {
		if item.Number = max(item.Number, other.Number+1); other.head() == item.head() && other.State == "open" {
			return refusal(http.StatusUnprocessableEntity, "A pull request already exists for "+item.head()+".")
		}
	}
	if s.Tip(item.From, item.Branch) == "" || s.Tip(repo.name, item.Base) == "" {
		return refusal(http.StatusUnprocessableEntity, "The head or the base is invalid.")
	}
	repo.items[item.Number] = item
	return http.StatusCreated, s.pull(repo, item)
}

func (s *Server) issue(repo *repository, item *Item) object {
	issue := object{
		"number": item.Number, "title": item.Title, "body": item.Body, "state": item.State, "user": object{"login": "reporter"},
		"html_url": fmt.Sprintf("%s/%s/issues/%d", s.URL, repo.name, item.Number),
	}
	if item.Branch != "" {
		issue["pull_request"] = object{}
	}
	return issue
}

func (s *Server) pull(repo *repository, item *Item) object {
	pull := object{
		"number": item.Number, "title": item.Title, "state": item.State, "draft": item.Draft, "user": object{"login": cmp.Or(item.Author, User)},
		"html_url": fmt.Sprintf("%s/%s/pull/%d", s.URL, repo.name, item.Number),
		"head":     object{"ref": item.Branch, "sha": s.Tip(item.From, item.Branch)}, "base": object{"ref": item.Base},
	}
	if item.State == "merged" {
		pull["state"], pull["merged_at"] = "closed", timeOf(0)
	}
	return pull
}

// mergeable is nil the first time that it is asked of two commits, as on GitHub.
func (s *Server) mergeable(repo *repository, item *Item) any {
	head, base := s.Tip(item.From, item.Branch), s.Tip(repo.name, item.Base)
	if head == base {
		return true
	} else if item.judged == head+base {
		return item.mergeable
	}
	item.judged = head + base
	_, item.mergeable = s.git(item.From, "merge-tree", "--write-tree", head, base)
	return nil
}

func (r *repository) note(n Note) object {
	note := object{"id": n.ID, "body": n.Body, "user": object{"login": n.Login, "type": "User"}, "author_association": "NONE"}
	switch {
	case strings.HasSuffix(n.Login, "[bot]"):
		note["user"].(object)["type"] = "Bot"
	case r.rightOf(n.Login) == "admin":
		note["author_association"] = "OWNER"
	case r.rights[n.Login] != "":
		note["author_association"] = "COLLABORATOR"
	}
	switch n.Kind {
	case "comment":
		note["created_at"] = timeOf(n.ID)
	case "line":
		note["created_at"], note["path"], note["line"], note["pull_request_review_id"] = timeOf(n.ID), "a.txt", 1, n.Review
		if n.ReplyTo != 0 {
			note["in_reply_to_id"] = n.ReplyTo
		}
	default:
		note["submitted_at"], note["state"] = timeOf(n.ID), n.Kind
	}
	return note
}

func (s *Server) answerOn(repo *repository, item *Item, operation string, r request) (int, any) {
	text, _ := r.body["body"].(string)
	switch operation {
	case "issues/get":
		return http.StatusOK, s.issue(repo, item)
	case "pulls/get":
		pull := s.pull(repo, item)
		pull["mergeable"] = s.mergeable(repo, item)
		return http.StatusOK, pull
	case "pulls/update":
		item.Base = r.body["base"].(string)
		return http.StatusOK, s.pull(repo, item)
	case "issues/create-comment":
		return http.StatusCreated, repo.note(s.say(item, Note{Kind: "comment", Login: User, Body: text}))
	case "pulls/create-reply-for-review-comment":
		review := s.say(item, Note{Kind: "COMMENTED", Login: User}) // GitHub wraps a reply in an empty review.
		return http.StatusCreated, repo.note(s.say(item, Note{Kind: "line", Login: User, Body: text, ReplyTo: r.number("comment_id"), Review: review.ID}))
	}
	list := []object{}
	for _, n := range item.Notes {
		if cmp.Or(map[string]string{"comment": "issues/list-comments", "line": "pulls/list-review-comments"}[n.Kind], "pulls/list-reviews") == operation {
			list = append(list, repo.note(n))
		}
	}
	return http.StatusOK, r.page(list)
}

// answerOfChecks gives each job a workflow of its own.
func (s *Server) answerOfChecks(operation string, r request, canPush bool) (int, any) {
	list := []object{}
	for _, j := range s.jobs {
		isAsked, isStatus := j.commit == cmp.Or(r.PathValue("ref"), r.URL.Query().Get("head_sha")), strings.Contains(j.name, "/")
		run := object{"id": j.id, "name": j.name, "head_sha": j.commit, "status": "in_progress"}
		if j.conclusion != "" {
			run["status"], run["conclusion"] = "completed", j.conclusion
		}
		switch {
		case j.id == r.number("job_id") && r.Method == http.MethodGet:
			r.reply.Set("Location", fmt.Sprint(s.logs.URL, "/", j.id))
			return http.StatusFound, nil
		case j.id == r.number("job_id") && !canPush:
			return refusal(http.StatusForbidden, "Must have admin rights to Repository.")
		case j.id == r.number("job_id"):
			s.report(job{commit: j.commit, name: j.name})
			return http.StatusCreated, nil
		case !isAsked || isStatus != (operation == "repos/get-combined-status-for-ref"):
		case isStatus:
			list = append(list, object{"id": j.id, "context": j.name, "state": cmp.Or(j.conclusion, "pending"), "description": j.log})
		case operation == "actions/list-workflow-runs-for-repo":
			run["workflow_id"], run["check_suite_id"] = j.id, j.id
			list = append(list, run)
		case j.conclusion != "action_required" && j.conclusion != "startup_failure": // Such a workflow has no job.
			run["app"], run["check_suite"] = object{"slug": "github-actions"}, object{"id": j.id}
			list = append(list, run)
		}
	}
	field, isList := map[string]string{
		"checks/list-for-ref": "check_runs", "actions/list-workflow-runs-for-repo": "workflow_runs", "repos/get-combined-status-for-ref": "statuses",
	}[operation]
	if !isList {
		return refusal(http.StatusNotFound, "Not Found")
	}
	return http.StatusOK, object{"total_count": len(list), field: r.page(list)}
}
