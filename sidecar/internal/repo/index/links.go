package index

import (
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Links lists the paths at which git tracks an inner repository.
func (a *Index) Links() (paths []string) {
	const kindBits = 0o170000
	for i := range a.records {
		if a.records[i].Mode()&kindBits == filemode.Submodule {
			paths = append(paths, a.records[i].path)
		}
	}
	return slices.Compact(paths)
}
