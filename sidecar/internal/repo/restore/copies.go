package restore

import (
	"context"
	"errors"
	"path"

	"autodev/shared/protocol"
)

// wantCopies asks for the ignored and left-out files that a snapshot has copies of. Newer ones stay.
func (p *planner) wantCopies(ctx context.Context, target protocol.Snapshot) error {
	if err := p.Repo.Verify(ctx, "", target.Copies); err != nil {
		p.spared["*"] = "stands for the ignored files, whose copies in this checkpoint are damaged"
		return ctx.Err()
	}
	then, thenErr := p.Repo.Copies(target)
	now, nowErr := p.Repo.Copies(p.present)
	if err := errors.Join(thenErr, nowErr); err != nil {
		return err
	}
	filled := map[string]bool{}
	for name := range then {
		filled[path.Dir(name)] = true
	}
	for name, copied := range then {
		if copied == now[name] || !p.mayTouch(name) {
			continue
		}
		wanted := stateOf(copied.Mode, copied.Hash.String())
		if filled[name] {
			wanted.Perm |= 0o700 // or its files could not be put in it
		}
		p.wanted[p.disk.spelling(name)] = want{state: wanted}
		// SQLite would apply a newer log to the older database, and so corrupt it.
		for _, log := range []string{name + "-wal", name + "-shm", name + "-journal"} {
			if _, old := then[log]; !old && !now[log].Hash.IsZero() && copied.Hash != now[name].Hash {
				p.wanted[log] = want{over: stateOf(now[log].Mode, now[log].Hash.String())}
			}
		}
	}
	return nil
}
