package project

// The memory is kept out of git's way, as a file that AutoDev rewrote under git
// would lose entries to every stash, reset and change of branch. Git is told to
// ignore memory.md, and a copy in the run's folder outlives it. While git holds
// the file all the same, AutoDev leaves it alone and writes only the copy.

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/gitcli"
)

const (
	ignoreFile = ".gitignore"
	ignoreRule = "/" + memoryFile
)

// memoryCopyDir holds nothing else, as agents may read it.
func (p Project) memoryCopyDir() string  { return filepath.Join(p.Dir, "memory") }
func (p Project) memoryCopyPath() string { return filepath.Join(p.memoryCopyDir(), memoryFile) }

// MemoryFrom names, in Markdown, what an agent that works in checkout must read
// of the memory. The memory stays in Root, where the user edits it.
func (p Project) MemoryFrom(checkout string) string {
	file := p.MemoryPath()
	if checkout == p.Root {
		file = Folder + "/" + memoryFile
	}
	if m, _, _ := p.loadMemory(); m.inGit {
		return "`" + file + "` together with `" + p.memoryCopyPath() + "`"
	}
	return "`" + file + "`"
}

// gitHoldsMemory reports whether git tracks memory.md, or has the missing file
// in its latest stash, which it would not pop over a new one.
func (p Project) gitHoldsMemory(missing bool) bool {
	const path = ":./" + Folder + "/" + memoryFile + "\n"
	places := path
	if missing {
		places += "refs/stash^3" + path
	}
	// With no git, or no repository, nothing holds it.
	kinds, _ := gitcli.Git{Dir: p.Root}.Reading(places).Run(context.Background(), "cat-file", "--batch-check=%(objecttype)")
	return slices.Contains(strings.Split(kinds, "\n"), "blob")
}

// IgnoreMemory has git ignore a memory.md that it does not track.
func (p Project) IgnoreMemory() error {
	if !exists(p.MemoryPath()) || p.gitHoldsMemory(false) {
		return nil
	}
	return p.ignoreMemory()
}

// ignoreMemory adds the rule to .autodev/.gitignore. A new one ignores itself
// too, so that it is the same on every branch.
func (p Project) ignoreMemory() error {
	rules, err := p.readText(ignoreFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		rules = "/" + ignoreFile + "\n"
	case err != nil || slices.Contains(strings.Fields(rules), ignoreRule):
		return err
	}
	return p.write(ignoreFile, strings.TrimSuffix(rules, "\n")+"\n"+ignoreRule+"\n")
}

func (p Project) readMemoryCopy() (string, error) {
	text, err := os.ReadFile(p.memoryCopyPath())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}

func (p Project) writeMemoryCopy(text string) error {
	if old, err := os.ReadFile(p.memoryCopyPath()); err == nil && string(old) == text {
		return nil
	}
	if err := journal.MkdirAll(p.memoryCopyDir()); err != nil {
		return err
	}
	return journal.WriteFile(p.memoryCopyPath(), []byte(text), 0o600)
}
