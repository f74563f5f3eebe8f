// Package generated knows the files and folders that a build makes, or fetches, and can make again.
package generated

import (
	"path"
	"slices"
	"strings"
)

// Names, with wildcards. A mark is found inside a folder of any name.
var (
	Dependencies = []string{"node_modules", "bower_components", ".yarn", "vendor", ".bundle", "deps", "Pods", "__pypackages__", ".terraform"}
	// DependencyMarks tell a Python or conda environment.
	DependencyMarks = []string{"pyvenv.cfg", "conda-meta"}
	// Caches are made again when they are missing, and often name the folder that they were made in.
	Caches     = []string{"target", "__pycache__", ".cache", ".*[-_]cache", ".eslintcache", ".next", ".nuxt", ".turbo", ".gradle", ".tox", ".nox", "_build", "bazel-*", "*.tsbuildinfo"}
	CacheMarks = []string{"CACHEDIR.TAG", "CMakeCache.txt", "meson-private"}
	// Outputs are written by tools, so a change to one is nobody's work.
	Outputs = []string{"dist", "build", "out", "bin", "obj", "tmp", "log", "logs", "coverage", ".coverage", "htmlcov", "*.egg-info", "*.log", "*.pyc", "*.o", "*.so", "*.class", ".DS_Store"}
)

// IsNamed reports whether the last name of a slash-separated path matches one of the patterns, which end in a letter or *.
func IsNamed(name string, patterns []string) bool {
	name = path.Base(name)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// Most patterns are told apart by their last letter, which is far quicker.
		if last := pattern[len(pattern)-1]; last != '*' && last != name[len(name)-1] {
			return false
		}
		if ending, ok := strings.CutPrefix(pattern, "*"); ok && !strings.ContainsAny(ending, `*?[\`) {
			return strings.HasSuffix(name, ending)
		}
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

// ByName reports whether the name of something that git ignores says that a build made it.
func ByName(name string) bool {
	return IsNamed(name, Outputs) || IsNamed(name, Dependencies) || IsNamed(name, Caches)
}

// IsMark reports whether a build made any folder that holds this name.
func IsMark(name string) bool {
	return slices.Contains(DependencyMarks, name) || slices.Contains(CacheMarks, name)
}
