package gitcli

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
)

// Change is what `git status` says of one path.
type Change struct {
	// Path starts at the top of the repository. That of an untracked repository ends in a slash.
	Path                                           string
	Untracked, Ignored, Staged, Unstaged, Unmerged bool
	// Submodule is the outermost one that holds the path, if any does.
	Submodule string
	// Link is an inner repository that git tracks as a commit. Moved means that it has another checked out.
	Link, Moved bool
}

// Status runs `git status` with more options. --branch adds headers, such as "branch.oid"; one with nothing to name is left out.
func (g Git) Status(ctx context.Context, options ...string) (headers map[string]string, lines []Change, err error) {
	args := append([]string{"status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames"}, options...)
	output, err := g.List(ctx, args...)
	headers, fieldsBeforePath := map[string]string{}, map[string]int{"1": 8, "u": 10}
	for _, line := range output {
		kind, rest, _ := strings.Cut(line, " ")
		switch key, value, _ := strings.Cut(rest, " "); {
		case kind == "?", kind == "!":
			lines = append(lines, Change{Path: rest, Untracked: kind == "?", Ignored: kind == "!"})
		case fieldsBeforePath[kind] > 0:
			fields := strings.SplitN(line, " ", fieldsBeforePath[kind]+1)
			lines = append(lines, Change{
				Path: fields[len(fields)-1], Staged: key[0] != '.', Unstaged: key[1] != '.', Unmerged: kind == "u",
				Link: value[0] == 'S', Moved: value[1] == 'C' || value[0] == 'S' && strings.ContainsAny(key, "DT"),
			})
		case value != "(initial)" && value != "(detached)":
			headers[key] = value
		}
	}
	return headers, lines, err
}

// Uncommitted lists the changes file by file, inside submodules too.
func (g Git) Uncommitted(ctx context.Context) (changes []Change, err error) {
	_, lines, err := g.Status(ctx, "--ignore-submodules=none")
	for _, line := range lines {
		if !line.Link || line.Moved || line.Staged {
			changes = append(changes, line)
		}
		if inner := g.In(line.Path); line.Link && inner.IsCheckout() {
			inside, err := inner.Uncommitted(ctx)
			if err != nil {
				return nil, err
			}
			for _, c := range inside {
				c.Path, c.Submodule = line.Path+"/"+c.Path, line.Path
				changes = append(changes, c)
			}
		}
	}
	return changes, err
}

// Untracked lists what git does not track. A folder stands for its files if all or none are ignored.
func (g Git) Untracked(ctx context.Context) (ignored, others []string, err error) {
	_, lines, err := g.Status(ctx, "--ignored=traditional", "--untracked-files=normal", "--ignore-submodules=all")
	for _, line := range lines {
		if line.Ignored {
			ignored = append(ignored, path.Clean(line.Path))
		} else if line.Untracked {
			others = append(others, path.Clean(line.Path))
		}
	}
	return ignored, others, err
}

// Ignored lists the files and folders that git ignores, inside submodules too.
func (g Git) Ignored(ctx context.Context) ([]string, error) {
	names, _, errNames := g.Untracked(ctx)
	links, errLinks := g.Links(ctx)
	for _, link := range slices.DeleteFunc(links, func(link string) bool { return !g.In(link).IsCheckout() }) {
		inside, err := g.In(link).Ignored(ctx)
		if err != nil {
			return nil, err
		}
		for _, name := range inside {
			names = append(names, link+"/"+name)
		}
	}
	return names, errors.Join(errNames, errLinks)
}
