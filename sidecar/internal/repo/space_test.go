package repo

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestFiftyCheckpointsGrowGitByWhatChanged(t *testing.T) {
	const fileBytes, checkpoints = 16 << 10, 50
	p, random := newProject(t, ""), rand.NewChaCha8([32]byte{})
	// Random bytes, so that compression hides no second copy.
	rewrite := func(file int) {
		content := make([]byte, fileBytes)
		_, _ = random.Read(content)
		p.Write(fmt.Sprintf("pkg%d/file%d", file%10, file), string(content))
	}
	for file := range 2 * checkpoints {
		rewrite(file)
	}
	p.Sh("commit files; git gc -q")
	r, before := p.open(), p.gitSize()
	for seq := range checkpoints {
		rewrite(seq)
		p.OK(r.Keep(t.Context(), "run", int64(seq), p.snapshot(r)))
	}
	if ratio := (p.gitSize() - before) / (checkpoints * fileBytes); ratio < 1 || ratio > 1.1 {
		t.Errorf(".git grew by %.2f times what changed", ratio)
	}
}

func TestCheckpointsSurviveGCThoughTheirCommitsWereAbandoned(t *testing.T) {
	p := newProject(t, "")
	r := p.open()
	for seq := range int64(3) {
		p.Sh(fmt.Sprintf("echo committed %[1]d >README.md; git commit -qam work; echo untracked %[1]d >src/new.txt", seq))
		p.OK(r.Keep(t.Context(), "run", seq, p.snapshot(r)))
	}
	p.Sh(`git reset -q --hard HEAD~3; rm src/new.txt .git/ORIG_HEAD
		git reflog expire --expire=now --all; git gc -q --aggressive --prune=now; git fsck --strict`)
	for seq := range 3 {
		got := p.Sh(fmt.Sprintf("git show refs/autodev/run/%[1]d:src/new.txt refs/autodev/run/%[1]d^:README.md", seq))
		p.Equal("content", got, fmt.Sprintf("untracked %[1]d\ncommitted %[1]d", seq))
	}
	pins, err := r.Pins(t.Context(), "run/")
	p.OK(err)
	p.Equal("checkpoints", len(pins), 3)
}
