package workspace

import (
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sync/errgroup"

	"autodev/sidecar/internal/repo/disk"
)

// check takes the stamp from each item that has changed in the copy at path. It follows no link there.
func (in *inventory) check(path string) {
	var workers errgroup.Group
	workers.SetLimit(copiers)
	stat, _ := disk.Lstat(path) // one that is missing matches nothing
	in.Top.check(&workers, stat, filepath.Dir(path), filepath.Base(path))
	_ = workers.Wait() // none fails
}

func (it *item) check(workers *errgroup.Group, stat disk.Stat, dir, name string) {
	if stampOf(stat) != it.Stamp || (stat.Mode == filemode.Dir) != it.Mode.IsDir() {
		it.Stamp = copyStamp{}
	}
	if len(it.Items) == 0 {
		return
	}
	if stat.Mode != filemode.Dir {
		it.forget()
		return
	}
	descend := func() error {
		folder, err := disk.OpenFolder(filepath.Join(dir, name))
		if err != nil {
			it.forget()
			return nil // It is made again.
		}
		defer folder.Close()
		for i := range it.Items {
			stat, _ := folder.Stat(it.Items[i].Name)
			it.Items[i].check(workers, stat, folder.Path, it.Items[i].Name)
		}
		return nil
	}
	if !workers.TryGo(descend) {
		_ = descend()
	}
}

func (it *item) forget() {
	it.Stamp = copyStamp{}
	for i := range it.Items {
		it.Items[i].forget()
	}
}

// lacks reports whether any item at or below it has no stamp, and counts.
func (it *item) lacks(counts func(*item) bool) bool {
	for i := range it.Items {
		if it.Items[i].lacks(counts) {
			return true
		}
	}
	return it.Stamp == copyStamp{} && counts(it)
}

// hasCurrent reports whether all that the item holds came from the checkout's folder dir, and is still the same there.
func (it *item) hasCurrent(dir string) bool {
	folder, err := disk.OpenFolder(dir)
	if err != nil {
		return false
	}
	defer folder.Close()
	for i := range it.Items {
		inner := &it.Items[i]
		stat, _ := folder.Stat(inner.Name) // one that is missing matches nothing
		if !inner.isCopyOf(stat) || inner.Mode.IsDir() && !inner.hasCurrent(filepath.Join(dir, inner.Name)) {
			return false
		}
	}
	return true
}

func (it *item) isCopyOf(stat disk.Stat) bool {
	version := versionOf(stat)
	return it.From == fromCheckout && it.Version == string(version[:])
}
