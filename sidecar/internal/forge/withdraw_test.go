package forge

import (
	"path/filepath"
	"testing"

	"autodev/sidecar/internal/repo/repotest"
)

func TestMain(m *testing.M) { repotest.Main(m) }

func TestKeptWorkHasItsLargeFilesInACloneThatHadNone(t *testing.T) {
	laptop := repotest.New(t, "sha1", `git lfs install --local --skip-repo`)
	remote, worker := t.TempDir(), repotest.Folder{TB: t, Dir: t.TempDir()}
	laptop.Sh(`git clone -q --bare . ` + remote + `; git remote add origin file://` + remote)
	worker.Sh(`git clone -q file://` + remote + ` .; git config user.name Dev; git config user.email dev@example.invalid
		git lfs install --local; git lfs track '*.bin'; echo large >src/model.bin; commit work
		git push -q origin HEAD:refs/autodev/run/shared/one/1`)

	refs := RefsOf(filepath.Join(laptop.Dir, "src"), "run")
	commits, err := refs.List(t.Context())
	laptop.OK(err)
	_, err = refs.Keep(t.Context(), commits, func(string) bool { return false })
	laptop.OK(err)
	laptop.OK(refs.Delete(t.Context(), commits))

	laptop.Sh(`rm -r ` + remote + `/lfs`) // as a site does with objects that no ref leads to
	laptop.Equal("the kept file", laptop.Sh(`git checkout -q autodev/kept/run/one/1; cat src/model.bin`), "large")
}
