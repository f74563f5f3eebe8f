// Package refs reads and moves refs: in files by itself, and otherwise through the
// git program. It reads no object, and deletes only AutoDev's own refs.
package refs

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Store is a repository's refs, however it keeps them. Commits are named by
// their hashes, and "" is none.
type Store interface {
	// Resolve follows a full name, such as "HEAD", to its commit.
	Resolve(ctx context.Context, name string) (string, error)
	// Branch is "" for a detached HEAD.
	Branch(ctx context.Context) (string, error)
	// List gives the refs in a folder, such as Own, by what follows it, if that starts with prefix.
	List(ctx context.Context, folder, prefix string) (commits map[string]string, err error)
	// Advance moves HEAD's branch, provided that it is still at from.
	Advance(ctx context.Context, from, to, message string) error
	// Moves is the end of HEAD's reflog, oldest first.
	Moves(ctx context.Context) ([]move, error)

	// Set and Delete name AutoDev's own refs, by what follows Own.
	Set(ctx context.Context, name, commit string) error
	Delete(ctx context.Context, names []string) error
}

const (
	// Head names what is checked out.
	Head = "HEAD"
	// Own begins each ref of AutoDev's.
	Own = "refs/autodev/"
)

// CheckName refuses a name that no ref under Own can have.
func CheckName(name string) error {
	if err := plumbing.ReferenceName(Own + name).Validate(); err != nil {
		return fmt.Errorf("%q cannot name a checkpoint: %w", name, err)
	}
	return nil
}

// move is a line of a reflog.
type move struct {
	from, to string // "" before the first commit
	message  string
}

// makesNoCommit reports whether HEAD went to a commit that existed already.
func (m move) makesNoCommit() bool {
	action, detail, _ := strings.Cut(m.message, ": ")
	return action == "checkout" || action == "reset" ||
		strings.HasSuffix(action, "(start)") && strings.HasPrefix(detail, "checkout")
}

// VisitedTips lists the commits that HEAD has merely gone to, and not made,
// since it last left from.
func VisitedTips(moves []move, from string) []string {
	start := len(moves)
	for i, m := range moves {
		if m.from == from && m.to != from {
			start = i
		}
	}
	var tips []string
	made := map[string]bool{}
	for _, m := range moves[start:] {
		if !m.makesNoCommit() {
			made[m.to] = true
		} else if !made[m.to] {
			tips = append(tips, m.to)
		}
	}
	return tips
}
