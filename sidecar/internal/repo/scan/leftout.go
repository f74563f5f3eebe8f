package scan

import (
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"slices"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/secret"
)

// Each completes "left out because it ...".
const (
	// WhyNested is said only by baselines: snapshots hold such a repository's files.
	WhyNested = "is a repository of its own, and no submodule"
	// WhyKnownSecret is said only by baselines too.
	WhyKnownSecret = "holds a secret of your environment or of a file that git does not hold"

	// WhySecret may be followed by the rule that found it.
	WhySecret     = "looks like a secret"
	whyUnreadable = "cannot be read"
	whyLink       = "is a link to installed dependencies"
	whyReserved   = "has a name that git reserves"
)

// LeavesOut reports whether snapshots skip any file of this path and size while it is untracked.
func (r *Scanner) LeavesOut(file string, size int64) bool {
	return r.whyUnread(path.Base(file), disk.Stat{Mode: filemode.Regular, Size: size}) != ""
}

// whyLeftOut says why an untracked file or folder is skipped, or "" if it is
// not. Its path starts at the top of the work tree.
func (r *Scanner) whyLeftOut(file string, stat disk.Stat) (string, error) {
	if why := r.whyUnread(path.Base(file), stat); why != "" || !stat.IsFile() || !r.SearchesSecrets {
		return why, nil
	}
	rule, err := r.credentialIn(file, stat)
	if rule == "" {
		return "", err
	}
	return fmt.Sprintf("%s (%s)", WhySecret, rule), nil
}

// whySkipped adds to whyLeftOut what only a baseline skips. Snapshots must not
// depend on the environment, as those of different processes are compared.
func (s *walker) whySkipped(file string, stat disk.Stat) (string, error) {
	if why, err := s.whyLeftOut(file, stat); why != "" || err != nil || !s.forBaseline || s.Secrets == nil || !stat.IsFile() {
		return why, err
	}
	content, err := os.OpenFile(s.Dir.OnDisk(file), disk.ReadFlags, 0)
	if err != nil {
		return "", err
	}
	defer content.Close()
	if found, err := s.Secrets.HasValueIn(content, stat.Size); !found {
		return "", err
	}
	return WhyKnownSecret, nil
}

// whyUnread gives the reasons that need no look at the content.
func (r *Scanner) whyUnread(name string, stat disk.Stat) string {
	name = strings.ToLower(name)
	switch maxBytes := r.MaxFileBytes; {
	case isReserved(name, stat.Mode):
		return whyReserved
	case stat.Mode == filemode.Dir:
		return ""
	case stat.Mode == filemode.Symlink && NamesDependencies(name):
		return whyLink
	case secret.Named(name):
		return WhySecret
	case maxBytes > 0 && stat.Size > maxBytes:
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

// searchResult is the rule, if any, that a file met while it had a settled stat.
type searchResult struct {
	stat disk.Stat
	rule string
}

// credentialIn searches each version of a file once.
func (r *Scanner) credentialIn(file string, stat disk.Stat) (rule string, err error) {
	cached, _ := r.searched.Load(file)
	if known, ok := cached.(searchResult); ok && known.stat == stat {
		return known.rule, nil
	}
	settled := stat.SettledBy(time.Now().UnixNano())
	content, err := os.OpenFile(r.Dir.OnDisk(file), disk.ReadFlags, 0)
	if err != nil {
		return "", err
	}
	defer content.Close()
	if rule, err = secret.InFile(file, content, stat.Size); err == nil && settled {
		r.searched.Store(file, searchResult{stat, rule})
	}
	return rule, err
}

// NamesDependencies reports whether a link of this name stands in for installed
// dependencies. The usual ignore rule, such as `node_modules/`, matches only a folder.
func NamesDependencies(name string) bool {
	return slices.Contains([]string{"node_modules", ".venv", "venv"}, name)
}
