package direct

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"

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
	header := []string{"tree " + tree}
	for _, parent := range parents {
		header = append(header, "parent "+parent)
	}
	if !plumbing.IsHash(tree) || slices.ContainsFunc(parents, func(parent string) bool { return !plumbing.IsHash(parent) }) {
		return "", gitcli.ErrNeedsGit
	}
	_, errTree := c.folder(plumbing.NewHash(tree))
	if _, err := c.named(parents...); err != nil || errTree != nil {
		return "", gitcli.ErrNeedsGit
	}
	now := time.Now()
	for _, role := range []string{"author", "committer"} {
		lookUp := func(part string) string {
			return cmp.Or(variables[strings.ToUpper("GIT_"+role+"_"+part)], settings.Text(role+"."+part), settings.Text("user."+part))
		}
		name, email := lookUp("name"), lookUp("email")
		if !isPlain(name) || !isPlain(email) {
			return "", gitcli.ErrNeedsGit
		}
		header = append(header, fmt.Sprintf("%s %s <%s> %d %s", role, name, email, now.Unix(), now.Format("-0700")))
	}
	commit, err := c.store.Put(plumbing.CommitObject, []byte(strings.Join(header, "\n")+"\n\n"+message))
	return commit.String(), err
}

// isPlain reports whether git would take a name or an address as it is.
func isPlain(text string) bool {
	return text != "" && utf8.ValidString(text) && strings.Trim(text, ` .,:;"'\`) == text &&
		!strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '<' || r == '>' })
}
