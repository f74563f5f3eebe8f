package gitdir

import "os"

func (l Layout) createLock(target string) (*Lock, error) { return createPlainLock(target) }

// reclaim does nothing, as a plain lock holds no proof of whose it is.
func (l Layout) reclaim(...string) {}

// An open file can be neither renamed nor removed.
func (l *Lock) rename() error {
	if err := l.file.Close(); err != nil {
		return err
	}
	return os.Rename(l.Path, l.Target)
}

func (l *Lock) remove() {
	_ = l.file.Close()
	_ = os.Remove(l.Path)
}
