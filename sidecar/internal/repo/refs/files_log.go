package refs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/gitdir"
)

// reflogTail is how much of HEAD's reflog is read: over a thousand moves.
const reflogTail = 256 << 10

func (f files) appendReflog(name, from, to, message string) error {
	path := f.RefPath("logs", name)
	if err := f.Sharing.MakeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := gitdir.Create(path, os.O_APPEND)
	if err != nil {
		return err
	}
	now := time.Now()
	_, err = fmt.Fprintf(file, "%s %s %s <%s> %d %s\t%s\n", cmp.Or(from, plumbing.ZeroHash.String()), to, gitcli.OwnName, gitcli.OwnEmail, now.Unix(), now.Format("-0700"), message)
	return errors.Join(err, file.Sync(), file.Close(), f.Sharing.Apply(path))
}

func (f files) Moves(context.Context) ([]move, error) {
	file, info, err := disk.Open(f.RefPath("logs", Head))
	if err != nil {
		return nil, disk.UnlessAbsent(err)
	}
	defer file.Close()
	tail, err := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-reflogTail), reflogTail))
	if err != nil {
		return nil, err
	}
	var moves []move
	for line := range strings.SplitSeq(string(tail), "\n") {
		fields, message, _ := strings.Cut(line, "\t")
		if hashes := strings.SplitN(fields, " ", 3); len(hashes) == 3 && plumbing.IsHash(hashes[0]) && plumbing.IsHash(hashes[1]) {
			moves = append(moves, move{strings.TrimPrefix(hashes[0], plumbing.ZeroHash.String()), hashes[1], message})
		}
	}
	return moves, nil
}
