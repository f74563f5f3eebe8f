package place

import (
	"context"
	"errors"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/runs"
)

// SharedPost is a post, with the machine whose thread has it.
type SharedPost struct {
	Host string        `json:"host"`
	Post protocol.Post `json:"post"`
}

// Thread holds the posts of a task's lane, or of the lead, from each machine where it has run.
func (p Place) Thread(name string) board.Log[SharedPost] {
	return board.Log[SharedPost]{Board: p.Board, Folder: p.Run + "/threads/" + name}
}

// Copy is the folder that CopyThread writes to, which reads as a lane's does.
func (p Place) Copy(of runs.Run, name string) runs.Run {
	copied := of.Lane(name)
	copied.Dir = filepath.Join(of.BoardDir(), p.Run+".threads", name)
	return copied
}

// CopyThread brings the copy of a thread up to date. Its posts are numbered as on the board.
func (p Place) CopyThread(ctx context.Context, of runs.Run, name string) (err error) {
	into := p.Copy(of, name)
	if err := into.MakeDir(); err != nil {
		return err
	}
	lock, err := journal.Lock(into.LockPath())
	if err != nil {
		return err
	}
	defer lock.Close()
	count, size, err := measure(into.ThreadPath())
	if err != nil {
		return err
	}
	thread, err := journal.OpenLog(into.ThreadPath(), size)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, thread.Close()) }()
	return p.Thread(name).After(ctx, count, func(n int64, shared SharedPost) error {
		shared.Post.Seq = n
		return thread.Append(shared.Post)
	})
}

// measure counts a thread's whole posts, and their bytes.
func measure(path string) (count, size int64, err error) {
	reader, err := journal.OpenReader[protocol.Post](path, 0)
	if err != nil {
		return 0, 0, err
	}
	defer reader.Close()
	for ; ; count++ {
		if post, err := reader.Next(); post == nil || err != nil {
			return count, reader.Offset(), err
		}
	}
}
