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
	lock, err := journal.Lock(into.LockPath())
	if err != nil {
		return err
	}
	defer lock.Close()
	thread, count, err := journal.OpenNumbered(into.ThreadPath())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, thread.Close()) }()
	return p.Thread(name).After(ctx, count, func(n int64, shared SharedPost) error {
		shared.Post.Seq = n
		return thread.Append(shared.Post)
	})
}
