package forge

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/text"
)

var (
	// remoteAddress matches a URL, or the USER@HOST:PATH of ssh.
	remoteAddress = text.Pattern(`^(?:([\w+]+)://)?([^/]*@)?(\w[\w.-]*)(?:(:\d+)/|:/?|/)([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)
	sshHostName   = text.Pattern(`(?m)^hostname (\S+)`)
	pageAddress   = text.Pattern(`^(https?://\w[\w.-]*(?::\d+)?)/([\w.-]+/[\w.-]+)/(?:issues|pull)/(\d{1,9})/?(?:[?#]\S*)?$`)
)

// RepositoryOf is the repository that a remote fetches from, or with "--push", pushes to.
func RepositoryOf(ctx context.Context, git gitcli.Git, remote string, options ...string) (protocol.Repository, error) {
	address, err := git.Run(ctx, append(append([]string{"remote", "get-url"}, options...), "--", remote)...)
	if err != nil {
		return protocol.Repository{}, fmt.Errorf("issues and pull requests need the git remote %[1]s; add it with `git remote add %[1]s URL`", remote)
	}
	repository, ok := repositoryAt(ctx, address)
	if !ok {
		return repository, fmt.Errorf("the git remote %[1]s is not a repository on GitHub; `git remote set-url %[1]s URL` changes it", remote)
	}
	return repository, nil
}

func repositoryAt(ctx context.Context, address string) (_ protocol.Repository, ok bool) {
	parts := remoteAddress().FindStringSubmatch(address)
	if parts == nil || !strings.Contains(address, ":") {
		return protocol.Repository{}, false
	}
	scheme, user, host, port, name := parts[1], parts[2], strings.ToLower(parts[3]), parts[4], parts[5]
	if strings.HasPrefix(scheme, "http") {
		return protocol.Repository{Site: scheme + "://" + host + port, Name: name, Git: strings.Replace(address, user, "", 1)}, true
	}
	if host != publicHost {
		config, _ := exec.CommandContext(ctx, "ssh", "-G", host).Output() // with no ssh, there is no alias
		if named := sshHostName().FindSubmatch(config); named != nil {
			host = string(named[1])
		}
	}
	if host == "ssh."+publicHost {
		host = publicHost
	}
	return protocol.Repository{Site: "https://" + host, Name: name, Git: address}, true
}

// Page reads the address of an issue or of a pull request.
func Page(address string) (_ protocol.Repository, number int, ok bool) {
	parts := pageAddress().FindStringSubmatch(address)
	if parts == nil {
		return protocol.Repository{}, 0, false
	}
	number, _ = strconv.Atoi(parts[3]) // They are a few digits.
	return protocol.Repository{Site: strings.Replace(strings.ToLower(parts[1]), "//www.", "//", 1), Name: parts[2]}, number, true
}
