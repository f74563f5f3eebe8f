package scan

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitconfig"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/index"
	"autodev/sidecar/internal/text"
)

const attributesFile = ".gitattributes"

// converting finds an attribute that makes git store other bytes than are on disk.
var converting = text.Pattern(`(?m)^[ \t]*[^#\s].*[ \t](?:text|crlf|ident|(?:text|crlf|eol|filter|working-tree-encoding)=\S+)(?:[ \t]|$)`)

// filtering finds one that gives a file to a program, which may encrypt it or store it elsewhere.
var filtering = text.Pattern(`(?m)^[ \t]*[^#\s].*[ \t]filter=\S`)

// Converts reports whether git might stage other bytes than are on disk for any
// of the files, whose paths start at the top of the work tree. In doubt it says yes.
func Converts(dir gitdir.Layout, settings gitconfig.Config, files []string) bool {
	return View{Settings: settings, dir: dir}.Converts(files)
}

// Converts is the function of that name, for the view's repository.
func (v View) Converts(files []string) bool {
	if _, elsewhere := v.Settings.Lookup("attr.tree"); elsewhere || v.Settings.Flag("core.autocrlf", false) {
		return true
	}
	sources := v.outerAttributes()
	seen := map[string]bool{}
	for _, file := range files {
		dir, name := path.Split(file)
		if name == attributesFile && !disk.Exists(v.dir.OnDisk(file)) {
			return true // git then reads the staged one
		}
		for ; !seen[dir]; dir, _ = path.Split(strings.TrimSuffix(dir, "/")) {
			seen[dir] = true
			sources = append(sources, v.dir.OnDisk(dir+attributesFile))
		}
	}
	return anyFileMatches(converting(), sources...)
}

// filtersAbove reports whether a filter may be set from outside the project's folder.
func (v View) filtersAbove() bool {
	dir, tracked := "", v.Index.Top
	for _, name := range disk.Segments(v.dir.Prefix) {
		if filtersIn(v.dir, dir, tracked) {
			return true
		}
		dir, tracked = dir+name+"/", tracked.Child(name).Folder
	}
	_, elsewhere := v.Settings.Lookup("attr.tree")
	return elsewhere || anyFileMatches(filtering(), v.outerAttributes()...)
}

// filtersIn reports whether a folder's own attributes may set a filter.
func filtersIn(at gitdir.Layout, dir string, tracked *index.Folder) bool {
	file := at.OnDisk(dir + attributesFile)
	// For one that is missing, git reads the staged one.
	return anyFileMatches(filtering(), file) || tracked.Child(attributesFile).IsTracked() && !disk.Exists(file)
}

// hasFilter is filtersIn, spared the look at the disk where a listing has no attributes.
func (s *walker) hasFilter(at *folderState, found *folder) bool {
	possible := at.ignored || strings.Contains(string(found.listing), attributesFile) || at.tracked.Child(attributesFile).IsTracked()
	return possible && filtersIn(s.Dir, at.path, at.tracked)
}

// outerAttributes lists the files of attributes that lie outside the work tree.
func (v View) outerAttributes() []string {
	return []string{
		"/etc/gitattributes", v.Settings.UserFile(v.dir, "core.attributesfile", "attributes"), filepath.Join(v.dir.CommonDir, "info", "attributes"),
	}
}

// anyFileMatches takes a file that is there, but cannot be read, to match.
func anyFileMatches(attribute *regexp.Regexp, files ...string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			return err == nil && file != os.DevNull || err != nil && !disk.IsAbsent(err)
		}
		text, err := disk.ReadText(file)
		return err != nil || attribute.MatchString(text)
	})
}
