package refs

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/gitdir"
)

const maxSymbolicDepth = 5 // as in git

// InFiles is git's usual way to keep SHA-1 refs, which is read and written directly.
func InFiles(dir gitdir.Layout) Store { return files{dir} }

type files struct{ gitdir.Layout }

// ref is where a chain of symbolic refs ends. Its commit is "" if it does not exist yet.
type ref struct{ name, commit string }

func (f files) Resolve(_ context.Context, name string) (string, error) {
	found, err := f.readRef(name)
	return found.commit, err
}

func (f files) Branch(context.Context) (string, error) {
	head, err := f.readRef(Head)
	if head.name == Head {
		return "", err
	}
	return strings.TrimPrefix(head.name, gitcli.Heads), err
}

func (f files) readRef(name string) (ref, error) {
	for range maxSymbolicDepth {
		path := f.RefPath("", name)
		text, err := disk.ReadText(path)
		if err != nil {
			return ref{}, err
		}
		text = strings.TrimSpace(text)
		if plumbing.IsHash(text) {
			return ref{name, strings.ToLower(text)}, nil
		}
		// An empty file is damage, and must not pass for a branch with no commits.
		if text == "" && !isEmptyFile(path) {
			return f.readPackedRef(name)
		}
		target, symbolic := strings.CutPrefix(text, "ref:")
		name = strings.TrimSpace(target)
		if !symbolic || !strings.HasPrefix(name, "refs/") || strings.Contains(name, "..") {
			return ref{}, fmt.Errorf("%s names no commit or branch; `git fsck` tells more", path)
		}
	}
	return ref{}, fmt.Errorf("the symbolic ref %s in %s leads in a circle; check out a branch", name, f.CommonDir)
}

func isEmptyFile(path string) bool {
	stat, err := disk.Lstat(path)
	return err == nil && stat.IsFile() && stat.Size == 0
}

func (f files) readPackedRef(name string) (ref, error) {
	if !strings.HasPrefix(name, "refs/") {
		return ref{name: name}, nil
	}
	text, err := disk.ReadText(f.PackedRefsPath())
	if err != nil {
		return ref{}, err
	}
	before, _, found := strings.Cut(text, " "+name+"\n")
	if !found {
		return ref{name: name}, nil
	}
	return ref{name, before[strings.LastIndexByte(before, '\n')+1:]}, nil
}

func (f files) Set(ctx context.Context, name, commit string) error {
	held, err := f.Lock(ctx, f.RefPath("", Own+name))
	if err != nil {
		return err
	}
	defer held.Release()
	if err := held.Replace([]byte(commit + "\n")); err != nil {
		return err
	}
	// The folders above it may be new as well.
	for dir := filepath.Dir(filepath.Dir(held.Target)); dir != f.CommonDir; dir = filepath.Dir(dir) {
		if err := disk.UnlessAbsent(journal.SyncDir(dir)); err != nil {
			return err
		}
	}
	return nil
}

func (f files) Advance(ctx context.Context, from, to, message string) error {
	head, err := f.readRef(Head)
	if err != nil {
		return err
	}
	names := slices.Compact([]string{Head, head.name})
	var last *gitdir.Lock
	for _, name := range names {
		held, err := f.Lock(ctx, f.RefPath("", name))
		if err != nil {
			return err
		}
		defer held.Release()
		last = held
	}
	if now, err := f.readRef(Head); err != nil {
		return err
	} else if now != (ref{head.name, from}) {
		return fmt.Errorf("another git command moved HEAD in %s meanwhile; try again", f.Top)
	}
	if err := last.Fill([]byte(to + "\n")); err != nil {
		return err
	}
	for _, name := range names {
		if err := f.appendReflog(name, from, to, message); err != nil {
			return err
		}
	}
	return last.Commit()
}

// Unpack gives a packed ref a file of its own, which git reads first. It leaves any other ref as it is.
func Unpack(ctx context.Context, dir gitdir.Layout, name string) error {
	f, path := files{dir}, dir.RefPath("", name)
	if packed, err := f.readPackedRef(name); err != nil || packed.commit == "" || disk.Exists(path) {
		return err
	}
	// An agent can write all of this, and must not choose what is written, or where.
	for folder := filepath.Dir(path); len(folder) > len(dir.CommonDir); folder = filepath.Dir(folder) {
		if stat, _ := disk.Lstat(folder); stat.Mode == filemode.Symlink { // one that is missing is made
			return fmt.Errorf("%s is a link, and not a folder", folder)
		}
	}
	held, err := f.Lock(ctx, path)
	if err != nil {
		return err
	}
	defer held.Release()
	packed, err := f.readPackedRef(name) // It may have moved or gone before the lock was held.
	if err != nil || packed.commit == "" || disk.Exists(path) {
		return err
	} else if strings.Trim(packed.commit, "0123456789abcdef") != "" {
		return fmt.Errorf("%s names no commit for it; `git fsck` tells more", f.PackedRefsPath())
	}
	return held.Replace([]byte(packed.commit + "\n"))
}
