package repo

import "slices"

// NamesDependencies reports whether a link of this name stands in for installed
// dependencies. The usual ignore rule, such as `node_modules/`, matches only a folder.
func NamesDependencies(name string) bool {
	return slices.Contains([]string{"node_modules", ".venv", "venv"}, name)
}
