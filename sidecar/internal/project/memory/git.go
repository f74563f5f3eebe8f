package memory

// The memory is kept out of git's way, as a file that AutoDev rewrote under git
// would lose entries to every stash, reset and change of branch. Git is told to
// ignore memory.md, and a copy in the run's folder outlives it. While git holds
// the file all the same, AutoDev leaves it alone and writes only the copy.

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/index"
)

const (
	ignoreFile = ".gitignore"
	ignoreRule = "/" + project.MemoryFile
)

// FilesToRead names, in Markdown, what an agent that works in checkout must read
// of the memory. The memory stays in Root, where the user edits it.
func (mem Memory) FilesToRead(checkout string) string {
	file := mem.Path()
	if checkout == mem.project.Root && !mem.isApart {
		file = project.Folder + "/" + project.MemoryFile
	}
	if doc, _, _ := mem.load(); doc.inGit {
		return "`" + file + "` together with `" + mem.own.path() + "`"
	}
	return "`" + file + "`"
}

// FilesToReadInCopy is FilesToRead for an agent in a scratch copy, which has memory.md only if git does.
func (mem Memory) FilesToReadInCopy() string {
	if doc, _, _ := mem.load(); doc.inGit {
		return mem.FilesToRead(mem.project.Root)
	}
	return "`" + mem.own.path() + "`"
}

// heldByGit reports whether git tracks memory.md, or has the missing file
// in its latest stash, which it would not pop over a new one.
func (mem Memory) heldByGit(missing bool) bool {
	const file = project.Folder + "/" + project.MemoryFile
	if !missing && index.SurelyLacks(mem.project.Root, file) {
		return false
	}
	const path = ":./" + file + "\n"
	places := path
	if missing {
		places += "refs/stash^3" + path
	}
	// With no git, or no repository, nothing holds it.
	kinds, _ := gitcli.Git{Dir: mem.project.Root}.Reading(places).Run(context.Background(), "cat-file", "--batch-check=%(objecttype)")
	return slices.Contains(strings.Split(kinds, "\n"), "blob")
}

// Ignore has git ignore a memory.md that it does not track.
func (mem Memory) Ignore() error {
	if _, err := os.Lstat(mem.project.MemoryPath()); errors.Is(err, fs.ErrNotExist) || mem.isApart || mem.heldByGit(false) {
		return nil
	}
	return mem.addIgnoreRule()
}

// addIgnoreRule adds the rule to .autodev/.gitignore. A new one ignores itself
// too, so that it is the same on every branch.
func (mem Memory) addIgnoreRule() error {
	rules, err := mem.project.ReadText(ignoreFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		rules = "/" + ignoreFile + "\n"
	case err != nil || slices.Contains(strings.Fields(rules), ignoreRule):
		return err
	}
	return mem.project.WriteText(ignoreFile, strings.TrimSuffix(rules, "\n")+"\n"+ignoreRule+"\n")
}
