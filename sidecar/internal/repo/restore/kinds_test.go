package restore

import (
	"strings"
	"testing"

	"autodev/sidecar/internal/repo/repotest"
)

func TestEveryKindOfRepositoryGetsItsBytesBack(t *testing.T) {
	kinds := repotest.Kinds()
	if testing.Short() {
		kinds = kinds[:2]
	}
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			c := checkout{T: t, dir: repotest.Build(t, kind), runDir: t.TempDir()}
			const gitState = `git rev-parse -q --verify HEAD || true; git branch --show-current; cksum "$(git rev-parse --git-path index)" || true`
			checkpoint, then, state := c.checkpoint(), c.files(), c.sh(gitState)
			// Each file that git sees is edited or, in turn, deleted.
			c.sh(`git ls-files -zco --exclude-standard --deduplicate | while IFS= read -rd '' f; do
					if [ "$f" = .gitignore ] || [ ! -f "./$f" ]; then :
					elif [ -L "./$f" ] || (( n++ % 2 )); then rm "./$f"
					else printf '# more\r\n' >>"./$f"; fi
				done; mkdir added; echo new >added/file`)
			before := c.files()

			c.restore(checkpoint)
			c.equal("after the restore", c.files().withoutModes(), then.withoutModes())
			c.undo()
			c.equal("after the undo", c.files(), before)
			c.equal("HEAD and the index", c.sh(gitState), state)
			c.sh("git fsck --strict")
		})
	}
}

// withoutModes is for a file that was deleted, which comes back with the mode that git has for it.
func (f files) withoutModes() files {
	bare := files{}
	for name, text := range f {
		_, bare[name], _ = strings.Cut(text, " ")
	}
	return bare
}
