package forge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

// PullRequest is what GitHub says of one.
type PullRequest struct {
	URL string `json:"url"`
	// State is "OPEN", "MERGED" or "CLOSED".
	State string `json:"state"`
}

// OpenPullRequest asks to merge a pushed branch into the target, and returns
// the address. If the branch has one open, that is the answer.
func (r Remote) OpenPullRequest(ctx context.Context, branch, title, body string) (string, error) {
	// Left to choose, gh prefers a remote called upstream to the one that the branch was pushed to.
	address, err := r.git.Run(ctx, "remote", "get-url", "--push", RemoteName)
	if err != nil {
		return "", err
	}
	between := []string{"--repo=" + repositoryAt(ctx, address), "--head=" + branch, "--base=" + r.target.Branch}
	var open []PullRequest
	if err := r.askGitHub(ctx, &open, append([]string{"list", "--state=open"}, between...)...); err != nil {
		return "", err
	}
	if len(open) > 0 {
		return open[0].URL, nil
	}
	return r.gh(ctx, body, append([]string{"create", "--title=" + title, "--body-file=-"}, between...)...)
}

var (
	// remoteAddress matches a URL, or the USER@HOST:PATH of ssh.
	remoteAddress = regexp.MustCompile(`^(?:([\w+]+)://)?(?:[^/]*@)?(\w[\w.-]*)(?::\d+/|:/?|/)([^/]+/[^/]+?)(?:\.git)?/?$`)
	sshHostName   = regexp.MustCompile(`(?m)^hostname (\S+)`)
)

// repositoryAt is a remote's address as HOST/OWNER/NAME, which leaves any password off gh's command line.
func repositoryAt(ctx context.Context, address string) string {
	parts := remoteAddress.FindStringSubmatch(address)
	if parts == nil {
		return address // gh says what is wrong with it
	}
	scheme, host, name := parts[1], parts[2], parts[3]
	if host != "github.com" && !strings.HasPrefix(scheme, "http") {
		// gh follows an alias of ssh's in a remote, but not in --repo.
		config, _ := exec.CommandContext(ctx, "ssh", "-G", host).Output() // with no ssh, there is no alias
		if named := sshHostName.FindSubmatch(config); named != nil {
			host = string(named[1])
		}
	}
	if host == "ssh.github.com" {
		host = "github.com"
	}
	return host + "/" + name
}

// PullRequest looks one up by its address.
func (r Remote) PullRequest(ctx context.Context, url string) (request PullRequest, err error) {
	err = r.askGitHub(ctx, &request, "view", url)
	return request, err
}

func (r Remote) askGitHub(ctx context.Context, answer any, args ...string) error {
	output, err := r.gh(ctx, "", append(args, "--json=url,state")...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(output), answer)
}

func (r Remote) gh(ctx context.Context, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "gh", append([]string{"pr"}, args...)...)
	cmd.Dir, cmd.Stdin = r.git.Dir, strings.NewReader(input)
	cmd.Env = append(os.Environ(), "GH_PROMPT_DISABLED=1", "CLICOLOR_FORCE=0")
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("gh pr %s: %s", args[0], strings.TrimSpace(string(exit.Stderr)))
	} else if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf(`"mergeVia": "pr" needs the gh program, from https://cli.github.com: %w`, err)
	}
	return strings.TrimSpace(string(output)), err
}
