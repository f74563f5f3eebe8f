package repo

import "os"

func (l layout) createLock(target string) (*lock, error) { return createPlainLock(target) }

// reclaim does nothing, as a plain lock holds no proof of whose it is.
func (l layout) reclaim(...string) {}

// An open file can be neither renamed nor removed.
func (l *lock) rename() error {
	if err := l.file.Close(); err != nil {
		return err
	}
	return os.Rename(l.path, l.target)
}

func (l *lock) remove() {
	_ = l.file.Close()
	_ = os.Remove(l.path)
}
