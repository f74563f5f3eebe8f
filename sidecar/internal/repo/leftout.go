package repo

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Each completes "left out because it ...".
const (
	whySecret     = "looks like a secret"
	whyUnreadable = "cannot be read"
	whyNoCommit   = "is a repository with no readable commit"
	whyLink       = "is a link to installed dependencies"
	whyReserved   = "has a name that git reserves"
)

// LeavesOut reports whether snapshots skip a file of this path and size while it is untracked.
func (r *Repo) LeavesOut(file string, size int64) bool {
	return whyLeftOut(path.Base(file), fileStat{mode: filemode.Regular, size: size}, r.options.MaxFileBytes) != ""
}

// whyLeftOut says why an untracked file or folder is skipped, or "" if it is not.
func whyLeftOut(name string, stat fileStat, maxBytes int64) string {
	name = strings.ToLower(name)
	switch {
	case isReserved(name, stat.mode):
		return whyReserved
	case stat.mode == filemode.Dir:
		return ""
	case stat.mode == filemode.Symlink && NamesDependencies(name):
		return whyLink
	case looksSecret(name):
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

func looksSecret(name string) bool {
	extension := path.Ext(name)
	if slices.Contains([]string{".example", ".sample", ".template", ".dist", ".pub"}, extension) {
		return false
	}
	sshKeys := []string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}
	return strings.HasPrefix(name, ".env") ||
		slices.Contains([]string{".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore"}, extension) ||
		slices.Contains([]string{".netrc", "_netrc", ".pgpass", ".pypirc", ".git-credentials", "credentials.json"}, name) ||
		extension == "" && slices.ContainsFunc(sshKeys, func(key string) bool { return strings.HasPrefix(name, key) })
}
