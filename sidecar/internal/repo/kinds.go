package repo

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const attributesFile = ".gitattributes"

// converting finds an attribute that makes git store other bytes than are on disk.
var converting = regexp.MustCompile(`(?m)^[ \t]*[^#\s].*[ \t](?:text|crlf|ident|(?:text|crlf|eol|filter|working-tree-encoding)=\S+)(?:[ \t]|$)`)

// hasForeignObjects reports whether objects are other than plain SHA-1 ones. An
// unknown extension might mean anything.
func (c config) hasForeignObjects() bool {
	harmless := []string{"noop", "noop-v1", "worktreeconfig", "preciousobjects", "partialclone", "relativeworktrees", "refstorage"}
	return slices.ContainsFunc(c, func(s setting) bool {
		name, isExtension := strings.CutPrefix(s.key, "extensions.")
		return isExtension && !slices.Contains(harmless, name) && s != setting{"extensions.objectformat", "sha1"}
	})
}

func (c config) hasRefsInFiles() bool {
	storage := c.text("extensions.refstorage")
	return storage == "" || storage == "files"
}

func (c config) isClassic() bool { return !c.hasForeignObjects() && c.hasRefsInFiles() }

func (c config) isSparse() bool { return c.flag("core.sparsecheckout", false) }

// isWorkTree is false beside a bare .git, and where core.worktree names another folder.
func (l layout) isWorkTree(settings config) bool {
	if l.gitDir != l.commonDir {
		return true
	}
	if dir, ok := settings.lookup("core.worktree"); ok {
		dir, err := realPath(relativeTo(l.gitDir, dir))
		return err == nil && dir == l.root
	}
	return !settings.flag("core.bare", false)
}

// converts reports whether git might stage other bytes than are on disk for any
// of the files, whose paths start at the top of the work tree. In doubt it says yes.
func (l layout) converts(settings config, files []string) bool {
	if _, elsewhere := settings.lookup("attr.tree"); elsewhere || settings.flag("core.autocrlf", false) {
		return true
	}
	sources := []string{
		"/etc/gitattributes", l.userFile(settings, "core.attributesfile", "attributes"), filepath.Join(l.commonDir, "info", "attributes"),
	}
	seen := map[string]bool{}
	for _, file := range files {
		dir, name := path.Split(file)
		if name == attributesFile && !exists(l.onDisk(file)) {
			return true // git then reads the staged one
		}
		for ; !seen[dir]; dir, _ = path.Split(strings.TrimSuffix(dir, "/")) {
			seen[dir] = true
			sources = append(sources, l.onDisk(dir+attributesFile))
		}
	}
	return slices.ContainsFunc(sources, func(source string) bool {
		if stat, err := statPath(source); err != nil || !stat.isFile() {
			return err == nil || !isAbsent(err)
		}
		text, err := readText(source)
		return err != nil || converting.MatchString(text)
	})
}
