package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/gitconfig"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/ignore"
	"autodev/sidecar/internal/repo/refs"
	"autodev/sidecar/internal/sandbox"
)

// borrowed is a repository with the objects, refs and settings of one in the checkout. It is kept
// beside the Copy, where nothing that runs there can change it, and each use gets a duplicate as its .git.
type borrowed struct {
	// folder is "" or a submodule, from the top.
	folder, gitDir, head string
	// isNew means that its index has yet to learn the files' stats.
	isNew bool
}

// checkoutAlias leads to the checkout, even where the sandbox has put the copy in its place.
func checkoutAlias(path string) string { return path + ".checkout" }

// aliased gives a path that works whether or not the copy is mounted over the checkout, which only Linux can do.
func (m *copying) aliased(path string) string {
	if runtime.GOOS != "linux" || !sandbox.Holds(m.top, path) {
		return path
	}
	return filepath.Join(checkoutAlias(m.Path), relativeTo(m.top, path))
}

// borrow prepares the repository for the one at folder. It does not touch the copy.
func (m *copying) borrow(ctx context.Context, folder, head string) (b borrowed, err error) {
	if !m.Repo.IsRepository() {
		return b, nil
	}
	if alias := checkoutAlias(m.Path); folder == "" && runtime.GOOS == "linux" {
		if err := errors.Join(os.RemoveAll(alias), os.Symlink(m.top, alias)); err != nil {
			return b, err
		}
	}
	b = borrowed{folder: folder, head: head, gitDir: fmt.Sprintf("%s.git-%.8x", m.Path, sha256.Sum256([]byte(folder)))}
	from := gitcli.Git{Dir: m.top}.In(folder)
	if isName := strings.Trim(head, "0123456789abcdef") != ""; isName {
		if b.head, err = from.Run(ctx, "rev-parse", "--verify", "--end-of-options", head+"^{commit}"); err != nil {
			return b, err
		}
	}
	dir, _, errDir := gitdir.RepositoryAt(from.Dir)
	settings, err := gitconfig.Read(dir)
	if err := cmp.Or(errDir, err); err != nil {
		return b, err
	}
	packed, err := packRefs(ctx, from, dir, settings)
	if err != nil {
		return b, err
	}
	format, theirs := settings.Text("extensions.objectformat"), m.aliased(dir.CommonDir)
	files := map[string]string{
		"config": configFor(format, theirs), "packed-refs": packed,
		"objects/info/alternates": filepath.ToSlash(filepath.Join(theirs, "objects")) + "\n",
	}
	for _, name := range []string{"shallow", "info/exclude", "info/attributes", "git-crypt/keys/default"} {
		if data, _, err := disk.ReadFile(filepath.Join(theirs, name)); err == nil {
			files[name] = string(data)
		}
	}
	// With no snapshot, the index comes of checking the files out.
	return b, b.write(ctx, files, b.head != "" && m.Files.Tree != "")
}

// packRefs gives the branches and tags as a packed-refs file, which git sorts as it reads.
func packRefs(ctx context.Context, git gitcli.Git, dir gitdir.Layout, settings gitconfig.Config) (string, error) {
	folders := []string{gitcli.Heads, "refs/remotes/", "refs/tags/"}
	if !settings.HasPlainRefs() {
		return git.Output(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, folders...)...)
	}
	var text strings.Builder
	for _, folder := range folders {
		hashes, err := refs.InFiles(dir).List(ctx, folder, "")
		if err != nil {
			return "", err
		}
		for name, hash := range hashes {
			if hash != "" {
				text.WriteString(hash + " " + folder + name + "\n")
			}
		}
	}
	return text.String(), nil
}

func configFor(format, theirs string) string {
	config := "[core]\nrepositoryFormatVersion = 0\n"
	if format == "sha256" {
		config = "[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n"
	}
	return config + fmt.Sprintf("[lfs]\nstorage = %s\n[include]\npath = %s\n[core]\nbare = false\nfsmonitor = false\nsparseCheckout = false\nsplitIndex = false\n",
		configPath(theirs, "lfs"), configPath(theirs, "config"))
}

// configPath is a path as a value in git's config.
func configPath(dir, name string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(filepath.Join(dir, name)) + `"`
}

// write replaces all but the index, which knows the stats of the copy's files, and so spares git from reading them.
func (b *borrowed) write(ctx context.Context, files map[string]string, withIndex bool) (err error) {
	const indexed = "index-of" // names the commit that the index holds
	was, _ := os.ReadFile(filepath.Join(b.gitDir, indexed))
	for _, name := range disk.Names(b.gitDir) {
		if name != "index" || len(was) == 0 || !withIndex {
			err = errors.Join(err, os.RemoveAll(filepath.Join(b.gitDir, name)))
		}
	}
	files["HEAD"] = cmp.Or(b.head, "ref: refs/heads/main") + "\n"
	for name, text := range files {
		path := filepath.Join(b.gitDir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	if err = errors.Join(err, os.MkdirAll(filepath.Join(b.gitDir, "refs"), 0o700)); err != nil || !withIndex {
		return err
	}
	if string(was) != b.head {
		err = b.moveIndex(ctx, string(was))
	}
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.gitDir, indexed), []byte(b.head), 0o600)
}

// moveIndex takes the index from one commit to head. It keeps its time, as duplicateGit's does.
func (b *borrowed) moveIndex(ctx context.Context, from string) error {
	git, path := gitAt(b.gitDir, filepath.Dir(b.gitDir)), filepath.Join(b.gitDir, "index")
	if index, err := os.Stat(path); err == nil {
		if edits, err := git.Diff(ctx, from, b.head); err == nil && git.StageFiles(ctx, gitcli.After(edits), b.head) == nil {
			return os.Chtimes(path, time.Time{}, index.ModTime())
		}
	}
	b.isNew = true // it is missing or damaged, or its commit has gone
	return errors.Join(os.RemoveAll(path), git.Do(ctx, "read-tree", b.head))
}

// lend gives the copy's files their repository, and each submodule its own. It names the .git folders.
func (m *copying) lend(ctx context.Context, b borrowed) (gits []string, err error) {
	if b.gitDir == "" {
		return nil, nil
	}
	dir := filepath.Join(m.Path, b.folder)
	git := gitAt(b.gitDir, dir)
	if err := m.checkOutTheRest(ctx, b, git); err != nil {
		return nil, err
	}
	if b.isNew {
		_ = git.Do(ctx, "update-index", "-q", "--ignore-submodules", "--refresh") // it only saves time
	}
	if err := errors.Join(duplicateGit(b.gitDir, filepath.Join(dir, ".git")), m.ignoreUnheld(b.folder)); err != nil {
		return nil, err
	}
	gits = []string{nameIn(b.folder, ".git")}
	if !disk.Exists(filepath.Join(dir, ".gitmodules")) {
		return gits, nil
	}
	links, err := git.Links(ctx)
	for _, link := range links {
		inner, err := m.borrowSubmodule(ctx, git, link, nameIn(b.folder, link))
		if err != nil {
			return nil, within(link, err)
		}
		more, err := m.lend(ctx, inner)
		if gits = append(gits, more...); err != nil {
			return nil, within(link, err)
		}
	}
	return gits, err
}

// borrowSubmodule gives no repository for one that the checkout lacks.
func (m *copying) borrowSubmodule(ctx context.Context, outer gitcli.Git, link, folder string) (borrowed, error) {
	theirs := gitcli.Git{Dir: m.top}.In(folder)
	commit, err := outer.Run(ctx, "rev-parse", ":0:"+link)
	if m.Since.IsZero() && m.Files.Tree != "" {
		commit = "HEAD"
	}
	if err != nil || !isRealFolder(m.Path, folder) || !isRealFolder(m.top, folder) || !theirs.HasCommit(ctx, commit) {
		return borrowed{}, err
	}
	return m.borrow(ctx, folder, commit)
}

// checkOutTheRest writes the files that only the commit can supply: all if there is no
// snapshot, and else those outside the project that the checkout has changed since.
func (m *copying) checkOutTheRest(ctx context.Context, b borrowed, git gitcli.Git) error {
	switch {
	case b.head == "":
		return nil
	case m.Files.Tree == "":
		return git.Do(ctx, "read-tree", "--reset", "-u", b.head)
	case m.Since.IsZero() || m.prefix == "" || b.folder != "":
		return nil
	}
	missing, err := git.Run(ctx, "ls-files", "-z", "--deleted", "--", ".", m.outsideProject())
	if err != nil || missing == "" {
		return err
	}
	return git.Reading(missing).Do(ctx, "checkout-index", "--force", "-z", "--stdin")
}

// ignoreUnheld keeps git in the copy from taking what no snapshot holds for a part of the work.
func (m *copying) ignoreUnheld(folder string) error {
	path := filepath.Join(m.Path, folder, ".git", "info", "exclude")
	rules, _ := os.ReadFile(path) // the checkout may have none
	for _, name := range m.unheld {
		if inner, ok := strings.CutPrefix(name, nameIn(folder, "")); ok {
			rules = append(rules, "\n"+ignore.Literal(inner)...)
		}
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, append(rules, '\n'), 0o600))
}

// duplicateGit replaces to. The index keeps its time, by which git knows what stats are too new to trust.
func duplicateGit(from, to string) error {
	if err := errors.Join(journal.RemoveAll(to), os.CopyFS(to, os.DirFS(from))); err != nil {
		return err
	}
	if index, err := os.Stat(filepath.Join(from, "index")); err == nil {
		return os.Chtimes(filepath.Join(to, "index"), time.Time{}, index.ModTime())
	}
	return nil
}

// untrusted calls run, and then takes back all that it did to the copy's .git, so that AutoDev's own git can go on there.
func (s Scratch) untrusted(run func() error) error {
	own, saved := filepath.Join(s.Path, ".git"), s.Path+".git-saved"
	if err := duplicateGit(own, saved); err != nil {
		return err
	}
	return errors.Join(run(), duplicateGit(saved, own))
}
