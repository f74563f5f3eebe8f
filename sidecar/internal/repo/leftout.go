package repo

import (
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/secret"
)

// Each completes "left out because it ...".
const (
	// WhyNested is said only by baselines: snapshots hold such a repository's files.
	WhyNested = "is a repository of its own, and no submodule"

	whySecret     = "looks like a secret"
	whyUnreadable = "cannot be read"
	whyLink       = "is a link to installed dependencies"
	whyReserved   = "has a name that git reserves"
)

// IsSecret reports whether a file was left out for its name or content.
func IsSecret(file protocol.LeftOut) bool { return strings.HasPrefix(file.Why, whySecret) }

// LeavesOut reports whether snapshots skip any file of this path and size while it is untracked.
func (r *Repo) LeavesOut(file string, size int64) bool {
	return r.whyUnread(path.Base(file), fileStat{mode: filemode.Regular, size: size}) != ""
}

// whyLeftOut says why an untracked file or folder is skipped, or "" if it is
// not. Its path starts at the top of the work tree.
func (r *Repo) whyLeftOut(file string, stat fileStat) (string, error) {
	// Outside a repository nothing is committed, and every file is untracked.
	if why := r.whyUnread(path.Base(file), stat); why != "" || !stat.isFile() || !r.IsRepository() {
		return why, nil
	}
	rule, err := r.credentialIn(file, stat)
	if rule == "" {
		return "", err
	}
	return fmt.Sprintf("%s (%s)", whySecret, rule), nil
}

// whyUnread gives the reasons that need no look at the content.
func (r *Repo) whyUnread(name string, stat fileStat) string {
	name = strings.ToLower(name)
	switch maxBytes := r.options.MaxFileBytes; {
	case isReserved(name, stat.mode):
		return whyReserved
	case stat.mode == filemode.Dir:
		return ""
	case stat.mode == filemode.Symlink && NamesDependencies(name):
		return whyLink
	case secret.Named(name):
		return whySecret
	case maxBytes > 0 && stat.size > maxBytes:
		return fmt.Sprintf("is larger than %.4g MB (maxFileMB)", float64(maxBytes)/(1<<20))
	}
	return ""
}

// isReserved knows the names that `git add` refuses and `git fsck` reports.
func isReserved(name string, mode filemode.FileMode) bool {
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimRight(name, ". ")
	return name == ".git" || name == "git~1" || name == ".gitmodules" && mode == filemode.Symlink
}

// verdict is the rule, if any, that a file met while it had a settled stat.
type verdict struct {
	stat fileStat
	rule string
}

// credentialIn searches each version of a file once.
func (r *Repo) credentialIn(file string, stat fileStat) (rule string, err error) {
	cached, _ := r.caches.verdicts.Load(file)
	if known, ok := cached.(verdict); ok && known.stat == stat {
		return known.rule, nil
	}
	settled := stat.settledBy(time.Now().UnixNano())
	content, err := os.OpenFile(r.onDisk(file), readFlags, 0)
	if err != nil {
		return "", err
	}
	defer content.Close()
	if rule, err = secret.InFile(file, content, stat.size); err == nil && settled {
		r.caches.verdicts.Store(file, verdict{stat, rule})
	}
	return rule, err
}
