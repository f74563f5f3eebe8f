package cli

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	repository = os.DirFS("../../..")

	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	link        = regexp.MustCompile(`\]\(([^)#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
	// Tests make up files such as docs/b.md, so a name of one letter is passed over.
	namedPage = regexp.MustCompile(`docs/[a-z][a-z/-]+\.(?:md|png)`)
)

// texts reads the files under roots that have one of the extensions.
func texts(t *testing.T, roots []string, extensions ...string) map[string]string {
	t.Helper()
	found := map[string]string{}
	for _, root := range roots {
		err := fs.WalkDir(repository, root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.Name() == "testdata" || entry.Name() == "node_modules":
				return fs.SkipDir
			case entry.Type().IsRegular() && slices.Contains(extensions, path.Ext(name)):
				data, err := fs.ReadFile(repository, name)
				found[name] = string(data)
				return err
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return found
}

// anchors lists the names that GitHub gives a page's headings.
func anchors(page string) (names []string) {
	for _, title := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
	}
	return names
}

func TestEveryLinkOfTheManualResolvesAndTheReadmeListsEveryPage(t *testing.T) {
	pages := texts(t, []string{"README.md", "docs"}, ".md")
	for name, page := range pages {
		if name != "README.md" && !strings.Contains(pages["README.md"], "("+name+")") {
			t.Errorf("README.md does not list %s", name)
		}
		for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
			target, anchor := name, match[2]
			if strings.Contains(match[1], "://") {
				continue
			} else if match[1] != "" {
				target = path.Join(path.Dir(name), match[1])
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, target)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s links to #%s, which is no heading of %s", name, anchor, target)
			}
		}
	}
}

func TestEveryPageThatTheCodeNamesExists(t *testing.T) {
	roots := []string{"sidecar", "shared", "extension", ".ci", ".golangci.yml"}
	for name, code := range texts(t, roots, ".go", ".ts", ".tsx", ".mjs", ".yml", ".sh", "") {
		for _, page := range namedPage.FindAllString(code, -1) {
			if _, err := fs.Stat(repository, page); err != nil {
				t.Errorf("%s names %s, which does not exist", name, page)
			}
		}
	}
}
