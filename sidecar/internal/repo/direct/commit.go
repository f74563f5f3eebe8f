package direct

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/gitconfig"
)

func (c checkout) Commit(env []string, tree, message string, parents []string) (string, error) {
	settings, err := gitconfig.Read(c.dir)
	if err != nil {
		return "", err
	}
	variables := map[string]string{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		variables[name] = value
	}
	// Git would do more than copy these.
	if cmp.Or(variables["GIT_AUTHOR_DATE"], variables["GIT_COMMITTER_DATE"], variables["GIT_CONFIG_PARAMETERS"], settings.Text("i18n.commitencoding")) != "" ||
		!utf8.ValidString(message) || strings.Contains(message, "\x00") || len(parents) > 2 || len(slices.Compact(slices.Clone(parents))) < len(parents) {
		return "", gitcli.ErrNeedsGit
	}
	getenv := func(name string) string { return variables[name] }
	commit := object.Commit{
		Author: settings.Signature("author", getenv), Committer: settings.Signature("committer", getenv),
		Message: message, TreeHash: plumbing.NewHash(tree),
	}
	commit.Committer.When = commit.Author.When
	for _, parent := range parents {
		commit.ParentHashes = append(commit.ParentHashes, plumbing.NewHash(parent))
	}
	_, errTree := c.trees.Folder(commit.TreeHash)
	_, errParents := c.named(parents...)
	if errTree != nil || errParents != nil || slices.ContainsFunc(append([]string{tree}, parents...), isNoHash) ||
		slices.ContainsFunc([]string{commit.Author.Name, commit.Author.Email, commit.Committer.Name, commit.Committer.Email}, isOdd) {
		return "", gitcli.ErrNeedsGit
	}
	hash, err := c.store.PutCommit(commit)
	return hash.String(), err
}

func isNoHash(name string) bool { return !plumbing.IsHash(name) }

// isOdd reports whether git might not take a name or an address as it is.
func isOdd(text string) bool {
	return text == "" || !utf8.ValidString(text) || strings.Trim(text, ` .,:;"'\`) != text ||
		strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '<' || r == '>' })
}
