package workspace

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/secret"
	"autodev/sidecar/internal/words"
)

const (
	// maxScreenedBytes is the size of the largest file that is searched.
	maxScreenedBytes = 32 << 20
	// messagePath is the file that a commit's message is searched as.
	messagePath = "COMMIT_EDITMSG"
)

// Screen finds the credentials that new commits add. The zero value goes by the rules alone.
type Screen struct {
	Known *secret.Known
	// Allowed holds the IDs of those that the user has allowed.
	Allowed []string
}

// Commits are those that Tips reach, and neither Base nor a remote's branch does.
type Commits struct {
	Git gitcli.Git
	// Base is "" before the first commit.
	Base string
	Tips []string
	// Uncommitted is a tip that only stands for work which is not committed yet.
	Uncommitted string
}

// revisions is the input of `git rev-list --stdin`.
func (c Commits) revisions() string {
	names := slices.DeleteFunc(append([]string{"^" + c.Base}, c.Tips...), func(name string) bool { return name == "" || name == "^" })
	return strings.Join(names, "\n") + "\n"
}

// CredentialError refuses commits that the user has not allowed.
type CredentialError struct{ Found []protocol.Credential }

func (e *CredentialError) Error() string {
	return "the work adds a credential, and only the user can allow that:\n" + words.Credentials(e.Found) + "\n" +
		"Take it out of every commit that this run made, as a later commit that deletes it is not enough, and read it from a variable instead. " +
		`If it is made up, or must stay, post a gate with the action "` + KeepCredentials + `"`
}

// KeepCredentials is the action of a gate that asks for nothing else.
const KeepCredentials = "keep the credentials"

// Check returns a *CredentialError if Find finds any.
func (s Screen) Check(ctx context.Context, commits Commits) error {
	found, err := s.Find(ctx, commits)
	if err == nil && len(found) > 0 {
		return &CredentialError{found}
	}
	return err
}

// Find looks at each commit, oldest first, and at those of the submodules that it moves.
func (s Screen) Find(ctx context.Context, commits Commits) ([]protocol.Credential, error) {
	found, err := s.find(ctx, commits)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, nil // With no git, no agent has committed.
	} else if err != nil {
		return nil, fmt.Errorf("search the new commits for credentials: %w", err)
	}
	for i := range found {
		if found[i].Commit == commits.Uncommitted {
			found[i].Commit = ""
		}
	}
	return found, nil
}

// suspect is a secret in a file or a message that is new.
type suspect struct {
	protocol.Credential
	value string
	// olds are the file's earlier versions.
	olds []string
}

func (s Screen) find(ctx context.Context, c Commits) (found []protocol.Credential, err error) {
	if !slices.ContainsFunc(c.Tips, func(tip string) bool { return tip != "" && tip != c.Base }) {
		return nil, nil
	}
	c.Git = c.Git.AsSent()
	// Which of the commits a remote has matters only if one of them holds something.
	if line, ok := c.Git.Line(c.Base, c.Tips); ok {
		slices.Reverse(line)
		if found, err := s.findIn(ctx, c, line); err == nil && len(found) == 0 {
			return nil, nil
		}
	}
	listing, err := c.Git.Reading(c.revisions()).
		Run(ctx, "rev-list", "--reverse", "--topo-order", "--ignore-missing", "--stdin", "--not", "--remotes")
	if err != nil || listing == "" {
		return nil, err
	}
	return s.findIn(ctx, c, strings.Fields(listing))
}

func (s Screen) findIn(ctx context.Context, c Commits, commits []string) (found []protocol.Credential, err error) {
	edits, err := c.Git.DiffEach(ctx, commits)
	if err != nil {
		return nil, err
	}
	suspects, err := s.suspects(ctx, c.Git, commits, edits)
	if err != nil {
		return nil, err
	}
	if found, err = s.onlyNew(ctx, c, suspects); err != nil {
		return nil, err
	}
	inner, err := s.inSubmodules(ctx, c.Git, edits)
	return append(found, inner...), err
}

func (s Screen) suspects(ctx context.Context, git gitcli.Git, commits []string, edits []gitcli.Difference) (suspects []suspect, err error) {
	hashes, byHash := slices.Clone(commits), map[string][]gitcli.Difference{}
	for _, edit := range edits {
		if edit.To.IsLink() || edit.IsDeleted() {
			continue
		}
		if byHash[edit.To.Hash] = append(byHash[edit.To.Hash], edit); len(byHash[edit.To.Hash]) == 1 {
			hashes = append(hashes, edit.To.Hash)
		}
	}
	err = git.EachObject(ctx, hashes, maxScreenedBytes, func(hash, content string) error {
		if byHash[hash] == nil {
			_, message, _ := strings.Cut(content, "\n\n")
			for _, f := range s.Known.InContent(messagePath, []byte(message)) {
				suspects = append(suspects, suspect{protocol.Credential{Commit: hash, Rule: f.Rule, ID: hash}, f.Value, nil})
			}
		}
		for _, edit := range byHash[hash] {
			for _, f := range s.Known.InContent(edit.Path, []byte(content)) {
				suspects = append(suspects, suspect{protocol.Credential{Commit: edit.Commit, Path: edit.Path, Rule: f.Rule, ID: hash}, f.Value, edit.Olds()})
			}
		}
		return nil
	})
	return suspects, err
}

// onlyNew drops each value that the user has allowed, that the file had before, or that is anywhere in the base.
func (s Screen) onlyNew(ctx context.Context, c Commits, suspects []suspect) (found []protocol.Credential, err error) {
	var olds []string
	excused := map[string]bool{}
	for _, each := range suspects {
		olds = append(olds, each.olds...)
		if slices.Contains(s.Allowed, each.ID) {
			excused[each.value] = true
		}
	}
	err = c.Git.EachObject(ctx, slices.Compact(olds), maxScreenedBytes, func(hash, content string) error {
		content = strings.ReplaceAll(content, "\x00", "") // as UTF-16 is searched
		suspects = slices.DeleteFunc(suspects, func(each suspect) bool {
			return slices.Contains(each.olds, hash) && strings.Contains(content, each.value)
		})
		return nil
	})
	for _, each := range suspects {
		if len(found) > 0 && found[len(found)-1].ID == each.ID && found[len(found)-1].Path == each.Path {
			continue
		}
		if _, asked := excused[each.value]; !asked {
			excused[each.value] = c.baseHolds(ctx, each.value)
		}
		if !excused[each.value] {
			found = append(found, each.Credential)
		}
	}
	return found, err
}

// baseHolds looks for each line of a value, which goes to git by no command line. In doubt, it is new.
func (c Commits) baseHolds(ctx context.Context, value string) bool {
	lines := strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })
	return c.Base != "" && !slices.ContainsFunc(lines, func(line string) bool {
		return c.Git.Reading(line+"\n").Do(ctx, "grep", "--quiet", "--fixed-strings", "-f", "-", c.Base, "--", ":/") != nil
	})
}

func (s Screen) inSubmodules(ctx context.Context, git gitcli.Git, edits []gitcli.Difference) (found []protocol.Credential, err error) {
	for _, link := range slices.DeleteFunc(edits, func(edit gitcli.Difference) bool { return !edit.To.IsLink() }) {
		top, err := gitcli.Top(ctx, git.Dir)
		if err != nil {
			return nil, err
		}
		clone := top.In(link.Path)
		if !clone.IsCheckout() {
			continue
		}
		inner, err := s.find(ctx, Commits{Git: clone, Base: append(link.Olds(), "")[0], Tips: []string{link.To.Hash}})
		if err != nil {
			return nil, err
		}
		for _, each := range inner {
			if each.Path != "" {
				each.Path = path.Join(link.Path, each.Path)
			}
			found = append(found, each)
		}
	}
	return found, nil
}
