package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
)

// Extract is a team's change, to be committed without the user's edits that it was made on top of.
type Extract struct {
	Repo *repo.Repo
	// Start is the commit that the run began with, baseline included, and End the last that it was seen at.
	Start, End string
	Files      []repo.Difference
	// Users are the files that the user has changed since Start.
	Users []string
	// Own holds the team's commits, if those are to be kept. Message is for one that has all the rest.
	Own     []Range
	Message string
	// Time dates the commits, so that the same work always gives the same ones.
	Time time.Time
}

// Commit stores the commits, on no branch, and describes them.
func (x Extract) Commit(ctx context.Context) (b protocol.BranchPreview, err error) {
	date := fmt.Sprintf("@%d %s", x.Time.Unix(), x.Time.Local().Format("-0700"))
	git := x.Repo.Git().WithIdentity(ctx).With("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	if b.Base, err = beforeBaseline(ctx, git, x.Start); err != nil {
		return b, err
	}
	base, err := git.Tree(ctx, b.Base)
	if err != nil {
		return b, err
	}
	if b.Lacks, err = x.usersFiles(ctx, git, base); err != nil {
		return b, err
	}
	files, err := x.transplant(ctx, git, base, &b)
	if err != nil {
		return b, err
	} else if len(files) == 0 {
		return b, errors.New("the team has changed nothing that a branch could hold")
	}
	chain := chain{git: git, tip: b.Base, tree: base}
	if err := x.copyOwn(ctx, &chain, files, b.Lacks); err != nil {
		return b, err
	}
	if err := chain.add(ctx, files, git, x.Message); err != nil {
		return b, err
	}
	b.Commit, b.Warnings = chain.tip, earlierBaselines(ctx, git, b.Base)
	b.Shipment, err = Commits{Git: git, Base: b.Base, Tips: []string{b.Commit}}.Shipment(ctx, 0)
	return b, err
}

// Tree stores Start's files with the change made in them, and gives their tree.
func (x Extract) Tree(ctx context.Context) (string, error) {
	git := x.Repo.Git().AsSent()
	base, err := git.Tree(ctx, x.Start)
	if err != nil {
		return "", err
	}
	files, err := x.transplant(ctx, git, base, new(protocol.BranchPreview))
	if err != nil {
		return "", err
	}
	return git.Overlay(ctx, base, files)
}

// holdsUncommitted is true of the commits in which AutoDev keeps what someone had not committed as a run started.
func holdsUncommitted(subject string) bool {
	return subject == repo.BaselineSubject || subject == seedSubject || subject == aroundSetUpSubject
}

// beforeBaseline is the last commit up to start that is no baseline; "" if there is none.
func beforeBaseline(ctx context.Context, git gitcli.Git, start string) (string, error) {
	for start != "" {
		subject, err := git.Run(ctx, "log", "-1", "--format=%s", start, "--")
		if err != nil || !holdsUncommitted(subject) {
			return start, err
		}
		start = git.Commit(ctx, start+"^")
	}
	return "", nil
}

// earlierBaselines warns if a push of the branch would send the baseline of an earlier run.
func earlierBaselines(ctx context.Context, git gitcli.Git, base string) []protocol.Line {
	found, _ := git.Run(ctx, "log", "-1", "--format=%h", "--grep=^"+repo.BaselineSubject+"$", base, "--not", "--remotes", "--") // none, with no base
	if found == "" {
		return nil
	}
	return []protocol.Line{{
		Text: fmt.Sprintf("The history under the branch has %s, an earlier run's baseline of your uncommitted files. A push would send that too.", found),
		Tone: protocol.ToneUrgent,
	}}
}

// usersFiles lists those in which the team worked on top of something that base lacks.
func (x Extract) usersFiles(ctx context.Context, git gitcli.Git, base string) ([]string, error) {
	edits, err := git.Diff(ctx, base, cmp.Or(x.Start, base))
	paths := slices.Clone(x.Users)
	for _, edit := range edits {
		if name := x.Repo.FromProject(edit.Path); !strings.HasPrefix(name, project.Folder+"/") {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// submoduleOf is the submodule that a path is in, or "".
func submoduleOf(files gitcli.Files, name string) string {
	for dir := range disk.Parents(name) {
		if files[dir].IsLink() {
			return dir
		}
	}
	return ""
}

// transplant makes each change in base's version of its file, and tells b of those that it cannot make exactly.
func (x Extract) transplant(ctx context.Context, git gitcli.Git, base string, b *protocol.BranchPreview) (gitcli.Files, error) {
	committed, err := git.Files(ctx, base)
	if err != nil {
		return nil, err
	}
	last, _ := git.Files(ctx, x.End) // It is needed only for submodules, and may be gone.
	convert, err := x.Repo.Converter(x.Files)
	if err != nil {
		return nil, err
	}
	files := gitcli.Files{}
	for _, change := range x.Files {
		name := x.Repo.FromTop(change.Path)
		if inner := cmp.Or(submoduleOf(last, name), submoduleOf(committed, name)); inner != "" {
			why := "is in a submodule, of which a branch holds only the commit that it is at"
			b.LeftOut = append(b.LeftOut, protocol.LeftOut{Path: change.Path, Why: why})
			if last[inner].IsLink() {
				files[inner] = last[inner]
			}
			continue
		}
		onto, err := convert.OnDisk(ctx, change.Path, committed[name])
		if change.From == committed[name] {
			onto = change.From // It was on disk as it is committed, whatever a checkout would make of it.
		}
		if err != nil {
			return nil, err
		}
		result, clean, err := x.Repo.Transplant(ctx, change, onto)
		if err == nil && result != onto {
			files[name], err = convert.InGit(ctx, change.Path, result, committed[name])
		}
		if err != nil {
			return nil, fmt.Errorf("commit %q: %w", change.Path, err)
		} else if !clean {
			b.Mixed = append(b.Mixed, change.Path)
		}
	}
	maps.DeleteFunc(files, func(name string, file repo.Entry) bool { return file == committed[name] })
	return files, nil
}
