package repo

import (
	"testing"

	"autodev/shared/protocol"
)

func TestAnUntrackedCredentialIsNeverStoredWhateverItsName(t *testing.T) {
	for _, staging := range []string{"", "echo '* text=auto' >.gitattributes"} {
		p := newProject(t, staging+`
			echo '//r.io/:_authToken=hunter22' | tee .npmrc >src/notes.txt; echo '//r.io/:_authToken=${NPM_TOKEN}' >src/.npmrc
			echo '//r.io/:_authToken=made-up' >fixture; git add fixture`)
		r := p.open()
		const why = "looks like a secret (npm-registry-login)"
		p.Equal("left out", p.baseline(r).LeftOut, []protocol.LeftOut{{Path: ".npmrc", Why: why}, {Path: "src/notes.txt", Why: why}})
		p.OK(r.Keep(t.Context(), "run", 0, p.snapshot(r)))
		p.Equal("stored", p.inGit("hunter22"), false)
		p.Equal("committed", p.Sh("git ls-tree -r --name-only HEAD fixture src/.npmrc"), "fixture\nsrc/.npmrc")
		p.Write("src/notes.txt", "gone\n")
		p.Equal("once it is clean", p.read(r, p.snapshot(r), "src/notes.txt"), "gone\n")
	}
}
