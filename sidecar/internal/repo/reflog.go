package repo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// reflogTail is how much of HEAD's reflog is read: over a thousand moves.
const reflogTail = 256 << 10

// move is a line of a reflog.
type move struct {
	from, to string // "" before the first commit
	message  string
}

// makesNoCommit tells a move to a commit that was there already.
func (m move) makesNoCommit() bool {
	action, detail, _ := strings.Cut(m.message, ": ")
	return action == "checkout" || action == "reset" ||
		strings.HasSuffix(action, "(start)") && strings.HasPrefix(detail, "checkout")
}

func (l layout) appendReflog(name string, from, to plumbing.Hash, message string) error {
	path := l.refPath("logs", name)
	if err := l.sharing.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, filePermissions)
	if err != nil {
		return err
	}
	who := ownSignature()
	_, err = fmt.Fprintf(file, "%s %s %s %d %s\t%s\n", from, to, who.String(), who.When.Unix(), who.When.Format("-0700"), message)
	return errors.Join(err, file.Sync(), file.Close(), l.sharing.apply(path))
}

func (c classic) moves(context.Context) ([]move, error) {
	file, err := os.Open(c.refPath("logs", headRef))
	if isAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	tail, err := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-reflogTail), reflogTail))
	if err != nil {
		return nil, err
	}
	var moves []move
	for line := range strings.SplitSeq(string(tail), "\n") {
		fields, message, _ := strings.Cut(line, "\t")
		if f := strings.SplitN(fields, " ", 3); len(f) == 3 && plumbing.IsHash(f[0]) && plumbing.IsHash(f[1]) {
			moves = append(moves, move{hashText(plumbing.NewHash(f[0])), f[1], message})
		}
	}
	return moves, nil
}
