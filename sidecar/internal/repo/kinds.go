package repo

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const attributesFile = ".gitattributes"

// converting finds an attribute that makes git store other bytes than are on disk.
var converting = regexp.MustCompile(`(?m)^[ \t]*[^#\s].*[ \t](?:text|crlf|ident|(?:text|crlf|eol|filter|working-tree-encoding)=\S+)(?:[ \t]|$)`)

// filtering finds one that gives a file to a program, which may encrypt it or store it elsewhere.
var filtering = regexp.MustCompile(`(?m)^[ \t]*[^#\s].*[ \t]filter=\S`)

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
	sources := l.outerAttributes(settings)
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
	return anyFileMatches(converting, sources...)
}

// filtersAbove reports whether a filter may be set from outside the project's folder.
func (l layout) filtersAbove(settings config, staged *stagingArea) bool {
	dir, tracked := "", staged.top
	for _, name := range segments(l.prefix) {
		if l.filtersIn(dir, tracked) {
			return true
		}
		dir, tracked = dir+name+"/", tracked.child(name).folder
	}
	_, elsewhere := settings.lookup("attr.tree")
	return elsewhere || anyFileMatches(filtering, l.outerAttributes(settings)...)
}

// filtersIn reports whether a folder's own attributes may set a filter.
func (l layout) filtersIn(dir string, tracked *trackedFolder) bool {
	file := l.onDisk(dir + attributesFile)
	// For one that is missing, git reads the staged one.
	return anyFileMatches(filtering, file) || tracked.child(attributesFile).isTracked() && !exists(file)
}

// namesFilter is filtersIn, spared the look at the disk where a listing has no attributes.
func (s *scanner) namesFilter(at *place, found *folder) bool {
	possible := at.ignored || strings.Contains(string(found.listing), attributesFile) || at.tracked.child(attributesFile).isTracked()
	return possible && s.filtersIn(at.path, at.tracked)
}

// outerAttributes lists the files of attributes that lie outside the work tree.
func (l layout) outerAttributes(settings config) []string {
	return []string{
		"/etc/gitattributes", l.userFile(settings, "core.attributesfile", "attributes"), filepath.Join(l.commonDir, "info", "attributes"),
	}
}

// anyFileMatches takes a file that is there, but cannot be read, to match.
func anyFileMatches(attribute *regexp.Regexp, files ...string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			return err == nil && file != os.DevNull || err != nil && !isAbsent(err)
		}
		text, err := readText(file)
		return err != nil || attribute.MatchString(text)
	})
}
