package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Log is the writing end of a file that holds one JSON object per line. Only
// the holder of the run's lock may open one.
type Log struct {
	file *os.File
	size int64
}

// OpenLog opens or creates a log whose whole records end at size, as reading
// it has shown. What lies beyond is a torn line: it moves to a file beside the log.
func OpenLog(path string, size int64) (*Log, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	log := &Log{file: file, size: size}
	// The last writer may have died between its write and its sync.
	if err := errors.Join(log.setAsideTorn(), file.Sync(), SyncDir(filepath.Dir(path))); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return log, nil
}

func (l *Log) setAsideTorn() error {
	info, err := l.file.Stat()
	if err != nil || info.Size() <= l.size {
		return err
	}
	torn := make([]byte, info.Size()-l.size)
	if _, err := l.file.ReadAt(torn, l.size); err != nil {
		return err
	}
	aside := fmt.Sprintf("%s.torn-%d", l.file.Name(), time.Now().UnixMilli())
	if err := WriteFile(aside, torn, 0o600); err != nil {
		return err
	}
	return l.file.Truncate(l.size)
}

// Append stores a record and syncs it. If it fails, the log is as it was.
func (l *Log) Append(record any) error {
	line, err := encode(record)
	if err != nil {
		return err
	}
	if _, err = l.file.WriteAt(line, l.size); err == nil {
		err = l.file.Sync()
	}
	if err != nil {
		return errors.Join(err, l.file.Truncate(l.size))
	}
	l.size += int64(len(line))
	return nil
}

// Size is the offset at which the next record will start.
func (l *Log) Size() int64 { return l.size }

// Close closes the file.
func (l *Log) Close() error { return l.file.Close() }

// encode returns record as one line, with code in it left readable to grep.
func encode(record any) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(record)
	return line.Bytes(), err
}
