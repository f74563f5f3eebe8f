package forge

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"autodev/sidecar/internal/forge/forgetest"
)

const shop = "me/shop"

func connected(t *testing.T) (*forgetest.Server, Repo) {
	server := forgetest.Start(t)
	server.Create(shop, "")
	server.File(shop, forgetest.Item{Number: 1, From: shop, Branch: "b", Base: "main", Label: "bug"})
	site, err := Connect(t.Context(), server.URL, server.Env())
	if err != nil {
		t.Fatal(err)
	}
	return server, site.Repo(shop)
}

func TestCommentsLineCommentsAndReviewsAreThreePagedLists(t *testing.T) {
	server, repo := connected(t)
	var want []string
	for i := range 5 {
		for _, kind := range []string{"comment", "line", "CHANGES_REQUESTED"} {
			want = append(want, fmt.Sprint(kind[:2], i))
			server.Say(shop, 1, forgetest.Note{Kind: kind, Login: "ann", Body: want[len(want)-1]})
		}
		unsent := server.Say(shop, 1, forgetest.Note{Kind: []string{"PENDING", "DISMISSED"}[i%2], Login: "me", Body: "void"})
		server.Say(shop, 1, forgetest.Note{Kind: "line", Login: "me", Body: "void", Review: unsent})
		notes, err := repo.Notes(t.Context(), 1)
		var got []string
		for _, n := range notes {
			got = append(got, n.Text)
		}
		if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	}
}

func TestALabelGivesItsOpenIssuesAndNoPullRequest(t *testing.T) {
	server, repo := connected(t)
	for number, state := range []string{"open", "closed", "open", "open"} {
		server.File(shop, forgetest.Item{Number: number + 2, Label: "bug", State: state, Title: "a\u200b\nb"})
	}
	issues, err := repo.Labelled(t.Context(), "bug")
	if err != nil || len(issues) != 3 || issues[2].Number != 5 || issues[2].Title != "a b" {
		t.Errorf("got %+v, %v", issues, err)
	}
	if _, err := repo.Issue(t.Context(), 1); !strings.Contains(fmt.Sprint(err), "is a pull request") {
		t.Error(err)
	}
}

func TestChecksComeFromJobsWorkflowsAndStatuses(t *testing.T) {
	server, repo := connected(t)
	for _, job := range [][2]string{{"test", "failure"}, {"lint", "skipped"}, {"slow", ""}, {"new", "action_required"}, {"bad", "startup_failure"}, {"ci/x", "error"}} {
		server.Report("head", job[0], job[1], "\x1b[31mFAIL\x1b[0m with "+forgetest.Token)
	}
	server.Report("earlier", "test", "success", "")
	checks, err := repo.Checks(t.Context(), "head")
	var got []byte
	for _, c := range checks {
		got = fmt.Appendf(got, "%s:%s ", c.Name, c.Outcome)
	}
	if want := "test:failed lint:skipped slow:running slow:running new:held bad:failed ci/x:failed "; err != nil || string(got) != want {
		t.Fatalf("got %s, %v", got, err)
	}
	if log, err := repo.Log(t.Context(), checks[0]); err != nil || log != "FAIL with ***\n##[error]Process completed with exit code 1." {
		t.Errorf("got %q, %v", log, err)
	}
	err = repo.Rerun(t.Context(), checks[0])
	if after, _ := repo.Checks(t.Context(), "head"); err != nil || after[2].Name != "test" || after[2].Outcome != Running {
		t.Errorf("got %+v, %v", after, err)
	}
}

func TestARateLimitNamesItsOwnWait(t *testing.T) {
	theirs := time.Unix(1e9, 0) // This machine's clock is far from it.
	for wait, fault := range map[time.Duration]forgetest.Fault{
		5 * time.Minute: {Status: http.StatusTooManyRequests, Header: []string{"Retry-After", "300"}},
		time.Minute:     {Status: http.StatusForbidden, Message: "You have exceeded a secondary rate limit."},
		time.Hour: {Status: http.StatusForbidden, Header: []string{
			"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", strconv.Itoa(1e9 + 3600), "Date", theirs.UTC().Format(http.TimeFormat),
		}},
	} {
		server, repo := connected(t)
		server.Fail("pulls/get", fault)
		for range 2 {
			_, err := repo.Pull(t.Context(), 1)
			if limit, ok := errors.AsType[*WaitError](err); !ok || time.Until(limit.Until).Round(time.Minute) != wait || len(server.Calls()) != 1 {
				t.Errorf("%v: got %v after %v", wait, err, server.Calls())
			}
		}
	}
}

func TestAReadIsTriedAgainAfterAServersFaultAndAWriteIsNot(t *testing.T) {
	server, repo := connected(t)
	server.Fail("pulls/get", forgetest.Fault{Status: http.StatusBadGateway}, forgetest.Fault{Status: http.StatusServiceUnavailable})
	if pull, err := repo.Pull(t.Context(), 1); err != nil || pull.Number != 1 {
		t.Errorf("got %+v, %v", pull, err)
	}
	server.Fail("issues/create-comment", forgetest.Fault{Status: http.StatusBadGateway, Late: true})
	if err := repo.Reply(t.Context(), 1, 0, "mark", "Hello."); err == nil || errors.Is(err, ErrRefused) {
		t.Errorf("got %v", err)
	}
	if notes, err := repo.Notes(t.Context(), 1); err != nil || len(notes) != 1 || notes[0].Mark != "mark" {
		t.Errorf("got %+v, %v", notes, err)
	}
}

func TestATokenGoesOnlyToTheHostThatItIsFor(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the scripted gh is a shell script")
	}
	bin := t.TempDir()
	script := "#!/bin/sh\n[ $3 = --hostname=known.test ] && echo stored || echo $GH_ENTERPRISE_TOKEN\n"
	if err := os.WriteFile(filepath.Join(bin, "gh"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	env := []string{"GH_TOKEN=public", "GH_ENTERPRISE_TOKEN=enterprise", "GH_HOST=named.test"}
	for host, want := range map[string]string{"github.com": "public", "named.test": "enterprise", "known.test": "stored", "other.test": ""} {
		if got, err := tokenFor(t.Context(), "https://"+host, env); got != want || errors.Is(err, ErrLogin) != (want == "") {
			t.Errorf("%s: got %q, %v", host, got, err)
		}
	}
	for site, want := range map[string]string{
		"https://github.com": "https://api.github.com/", "https://a.ghe.com": "https://api.a.ghe.com/", "https://named.test": "https://named.test/api/v3/", "http://named.test": "<nil>",
	} {
		if got, _ := apiOf(site); fmt.Sprint(got) != want {
			t.Errorf("%s: got %v", site, got)
		}
	}
}
