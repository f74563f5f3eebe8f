package workspace

import (
	"cmp"
	"context"
	"fmt"

	"autodev/sidecar/internal/repo/gitcli"
)

// NameBranch checks the name that the user wants for commit, or with none, finds a
// free one like proposed. exists means that the branch is at that very commit.
func NameBranch(ctx context.Context, git gitcli.Git, wanted, proposed, commit string) (name string, exists bool, err error) {
	if name = cmp.Or(wanted, proposed); name == "HEAD" || name == "@" || name[0] == '-' || git.Do(ctx, "check-ref-format", gitcli.Heads+name) != nil {
		return "", false, fmt.Errorf("%q cannot be the name of a branch; try one like %s", name, proposed)
	}
	for n := 2; ; n++ {
		switch at := git.Commit(ctx, gitcli.Heads+name); {
		case at == "" && name != currentBranch(ctx, git) || at == commit:
			return name, at == commit, nil
		case wanted != "":
			return "", false, fmt.Errorf("the branch %s exists, and is left as it is; give another name, or delete it first with `git branch -D %[1]s`", name)
		}
		name = fmt.Sprintf("%s-%d", proposed, n)
	}
}

// currentBranch may have no commit yet, and would move under the checkout if it got one.
func currentBranch(ctx context.Context, git gitcli.Git) string {
	name, _ := git.Branch(ctx) // whoever makes the branch is told what is wrong
	return name
}

// CreateBranch fails if the branch exists by now.
func CreateBranch(ctx context.Context, git gitcli.Git, name, commit string) error {
	return git.WithIdentity(ctx).Finish(ctx, "update-ref", "--no-deref", "-m", "autodev branch", gitcli.Heads+name, commit, "")
}
