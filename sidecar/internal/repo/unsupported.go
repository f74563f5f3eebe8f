package repo

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	attributesFile = ".gitattributes"
	useFreshClone  = "work in an ordinary clone of it"
)

// converting finds an attribute that makes git store other bytes than are on disk.
var converting = regexp.MustCompile(`(?m)^[ \t]*[^#\s].*[ \t](text|crlf|ident|(?:text|crlf|eol|filter|working-tree-encoding)=\S+)(?:[ \t]|$)`)

// UnsupportedError refuses a folder that cannot be read exactly as git reads it.
type UnsupportedError struct {
	Dir string
	// Reason completes "the folder ...".
	Reason string
	// Fix is what the user can do about it.
	Fix string
}

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("%s %s, which AutoDev does not support yet; %s", e.Dir, e.Reason, e.Fix)
}

func (l layout) unsupported(reason, fix string) error {
	return &UnsupportedError{Dir: l.projectDir(), Reason: reason, Fix: fix}
}

func (r *Repo) checkSupported() error {
	settings, err := r.readConfig()
	if err != nil {
		return err
	}
	if err := r.checkFormat(settings); err != nil {
		return err
	}
	if err := r.checkWorkTree(settings); err != nil {
		return err
	}
	staged, err := r.readIndex()
	if err != nil {
		return err
	}
	start, err := r.projectPlace(settings, staged)
	if err != nil {
		return err
	}
	if start.ignored && start.tracked == nil {
		return r.unsupported("is ignored by the repository in "+r.root, "run `git init` in the project's folder")
	}
	return r.checkAttributes(settings, staged.under(r.prefix))
}

func (l layout) checkFormat(settings config) error {
	harmless := []string{"noop", "noop-v1", "worktreeconfig", "preciousobjects", "partialclone", "relativeworktrees"}
	for _, s := range settings {
		name, isExtension := strings.CutPrefix(s.key, "extensions.")
		isDefault := s == setting{"extensions.objectformat", "sha1"} || s == setting{"extensions.refstorage", "files"}
		if isExtension && !isDefault && !slices.Contains(harmless, name) {
			return l.unsupported(fmt.Sprintf("is in a repository with %s = %q", s.key, s.value), "work in a repository of git's classic format (SHA-1, refs in files)")
		}
		// Old blobs are never read, but old trees are.
		if _, isFilter := subsection(s.key, "remote", "partialclonefilter"); isFilter && !strings.HasPrefix(s.value, "blob:") {
			return l.unsupported("is in a partial clone that lacks trees", useFreshClone)
		}
	}
	return nil
}

func (l layout) checkWorkTree(settings config) error {
	if l.gitDir == l.commonDir {
		if settings.flag("core.bare", false) {
			return l.unsupported("is in a bare repository", useFreshClone)
		}
		if dir, ok := settings.lookup("core.worktree"); ok {
			if dir, err := realPath(relativeTo(l.gitDir, dir)); err != nil || dir != l.root {
				return l.unsupported("is in a repository whose core.worktree is elsewhere", useFreshClone)
			}
		}
	}
	if settings.flag("core.sparsecheckout", false) {
		return l.unsupported("is a sparse checkout", "run `git sparse-checkout disable`")
	}
	if settings.flag("core.splitindex", false) {
		return l.unsupported("has a split index", "run `git config core.splitIndex false` and `git update-index --no-split-index`")
	}
	if settings.flag("core.autocrlf", false) {
		return l.unsupported("has its line ends converted by core.autocrlf", "work in a clone made with `git clone -c core.autocrlf=false`")
	}
	return nil
}

// checkAttributes reads every attributes file above the project or among entries.
func (l layout) checkAttributes(settings config, entries []*entry) error {
	files := []string{l.userFile(settings, "core.attributesfile", "attributes"), filepath.Join(l.commonDir, "info", "attributes"), l.onDisk(attributesFile)}
	dir := l.root
	for _, name := range segments(l.prefix) {
		dir = filepath.Join(dir, name)
		files = append(files, filepath.Join(dir, attributesFile))
	}
	for _, e := range entries {
		if path.Base(e.Name) == attributesFile && e.Mode.IsRegular() {
			files = append(files, l.onDisk(e.Name))
		}
	}
	for _, file := range files {
		text, err := readText(file)
		if err != nil {
			return err
		}
		if m := converting.FindStringSubmatch(text); m != nil {
			return l.unsupported(fmt.Sprintf("has files that git converts (%q in %s)", m[1], file), "remove that attribute if the project can do without it")
		}
	}
	return nil
}
