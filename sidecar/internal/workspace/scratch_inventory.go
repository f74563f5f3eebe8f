package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/sidecar/internal/repo/disk"
)

// inventory lists all that is in a Copy as a use begins. It is kept out of the sandbox's reach. An
// item counts only while its stamp holds, so an inventory that is old or lost costs nothing but time.
type inventory struct {
	Top item
	// SetUpWith is a digest of the command that has set it up, if one has, and of the files that it was given.
	SetUpWith string
	// bytes is about its size on disk.
	bytes int
	// gits names the .git folders, which every use has anew.
	gits []string
}

// item is a file, a link or a folder.
type item struct {
	Name string
	Mode fs.FileMode
	From origin
	// Version is the hash of a blob or a tree, or the stat of a file in the checkout.
	Version string
	// Stamp is zero if the item has yet to be written, or for a folder, to be rid of strays.
	Stamp copyStamp
	// Items are sorted by name.
	Items []item
}

type origin uint8

const (
	fromCheckout origin = iota
	fromSnapshot
	fromSetUp
)

// copyStamp changes with any write, rename or change of mode. On Unix, no program can put it back.
type copyStamp struct {
	Changed, Size int64
	Inode         uint32
}

func stampOf(stat disk.Stat) copyStamp { return copyStamp{stat.Changed, stat.Size, stat.Inode} }

// versionOf is the Version of a file or a folder in the checkout.
func versionOf(stat disk.Stat) (version [24]byte) {
	for i, number := range [...]int64{stat.Changed, stat.Modified, stat.Size} {
		binary.LittleEndian.PutUint64(version[8*i:], uint64(number))
	}
	return version
}

func statOf(info fs.FileInfo) disk.Stat {
	return disk.Stat{Changed: disk.ChangeTime(info), Modified: info.ModTime().UnixNano(), Size: info.Size()}
}

func byName(a, b item) int { return strings.Compare(a.Name, b.Name) }

// find reads only names, as check may be writing the stamps.
func (it *item) find(name string) *item {
	if i, found := sort.Find(len(it.Items), func(i int) int { return strings.Compare(name, it.Items[i].Name) }); found {
		return &it.Items[i]
	}
	return &item{}
}

func (it *item) at(name string) *item {
	for part := range strings.SplitSeq(name, "/") {
		it = it.find(part)
	}
	return it
}

// digest stands for the folder's content and a text.
func (it *item) digest(text string) string {
	sum := sha256.New()
	it.describe(sum)
	return fmt.Sprintf("%x %s", sum.Sum(nil), text)
}

func (it *item) describe(to io.Writer) {
	_, _ = io.WriteString(to, it.Name+"\x00"+it.Version)
	for i := range it.Items {
		if inner := &it.Items[i]; inner.From != fromSnapshot || inner.Mode.IsDir() { // a tree's hash covers its files
			inner.describe(to)
		}
	}
	_, _ = io.WriteString(to, "/")
}

// noteSetUp takes into the inventory all that the set-up has changed.
func (in *inventory) noteSetUp(ctx context.Context, path, with string) error {
	if _, err := in.adopt(&in.Top, path, ""); err != nil {
		return nil //nolint:nilerr // What cannot be listed is not kept, and the set-up runs again.
	}
	if err := awaitTick(ctx, path); err != nil {
		return err
	}
	in.SetUpWith = with
	return in.store(path)
}

func (in *inventory) adopt(it *item, top, name string) (changed bool, err error) {
	stat, err := disk.Lstat(filepath.Join(top, name))
	if err != nil {
		return false, err
	}
	if isFolder := stat.Mode == filemode.Dir; !isFolder || !it.Mode.IsDir() {
		if changed = it.Stamp != stampOf(stat); changed {
			*it = item{Name: it.Name, From: fromSetUp, Stamp: stampOf(stat)}
		}
		if !isFolder {
			return changed, nil
		}
		it.Mode = fs.ModeDir | 0o755
	}
	entries, err := os.ReadDir(filepath.Join(top, name))
	if err != nil {
		return false, err
	}
	var items []item
	it.Stamp = stampOf(stat)
	for _, entry := range entries {
		inner, innerName := *it.find(entry.Name()), nameIn(name, entry.Name())
		if inner.Name = entry.Name(); slices.Contains(in.gits, innerName) {
			it.Stamp = copyStamp{}
			continue
		}
		differs, err := in.adopt(&inner, top, innerName)
		if err != nil {
			return false, err
		}
		items, changed = append(items, inner), changed || differs
	}
	if changed = changed || len(items) != len(it.Items); changed {
		it.From, it.Version = fromSetUp, "" // its items are no longer those of a tree
	}
	it.Items = items
	return changed, nil
}

// nameIn joins slash-separated names, of which the first may be empty.
func nameIn(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

// awaitTick returns once the file system's clock has moved on. Until then, a write could leave a stamp as it is.
func awaitTick(ctx context.Context, path string) error {
	probe := path + ".clock"
	for first := int64(0); ctx.Err() == nil; {
		if err := os.WriteFile(probe, []byte("tick"), 0o600); err != nil {
			return err
		}
		now, err := disk.Lstat(probe)
		switch {
		case err != nil || first != 0 && now.Changed != first:
			return err
		case first != 0:
			time.Sleep(time.Millisecond)
		}
		first = now.Changed
	}
	return ctx.Err()
}
