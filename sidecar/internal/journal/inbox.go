package journal

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"autodev/shared/protocol"
)

// Inbox is a folder of the user's requests, one file each. Anyone may add to
// it; only the holder of the run's lock removes from it.
type Inbox struct{ Dir string }

const requestExt = ".json"

// storedRequest carries the format, since a daemon may be older than the command that writes to it.
type storedRequest struct {
	protocol.Request
	Format int `json:"format"`
}

// Put stores a request durably, and returns it with its id and time.
func (in Inbox) Put(request protocol.Request) (protocol.Request, error) {
	now := time.Now()
	request.ID = fmt.Sprintf("%019d-%s", in.nextStamp(now), strings.ToLower(rand.Text()[:8]))
	request.TS = protocol.At(now)
	data, err := encode(storedRequest{request, protocol.FormatVersion})
	if err != nil {
		return request, err
	}
	if err := MkdirAll(in.Dir); err != nil {
		return request, err
	}
	return request, WriteFile(in.path(request.ID), data, 0o600)
}

// Nudge wakes whoever watches the inbox, and leaves no request. If it fails, they only look later.
func (in Inbox) Nudge() {
	path := filepath.Join(in.Dir, "nudge")
	_ = os.WriteFile(path, nil, 0o600)
	_ = os.Remove(path)
}

// nextStamp sorts after every waiting request, even if the clock is coarse or was set back.
func (in Inbox) nextStamp(now time.Time) int64 {
	next := now.UnixNano()
	files, _ := os.ReadDir(in.Dir)
	for _, file := range files {
		digits, _, _ := strings.Cut(file.Name(), "-")
		if stamp, err := strconv.ParseInt(digits, 10, 64); err == nil {
			next = max(next, stamp+1)
		}
	}
	return next
}

// List returns the waiting requests, oldest first, and the paths of any files
// that are not requests.
func (in Inbox) List() (requests []protocol.Request, malformed []string, err error) {
	files, err := os.ReadDir(in.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	for _, file := range files {
		id, isRequest := strings.CutSuffix(file.Name(), requestExt)
		if !isRequest || file.IsDir() {
			continue
		}
		data, err := os.ReadFile(in.path(id))
		if errors.Is(err, fs.ErrNotExist) {
			continue // carried out since the folder was listed
		}
		if err != nil {
			return nil, nil, err
		}
		var stored storedRequest
		switch err := json.Unmarshal(data, &stored); {
		case stored.Format > protocol.FormatVersion:
			return nil, nil, NewerFormat(in.path(id), stored.Format)
		case err != nil || stored.ID != id:
			malformed = append(malformed, in.path(id))
		default:
			requests = append(requests, stored.Request)
		}
	}
	return requests, malformed, nil
}

// Remove deletes a request that has been carried out.
func (in Inbox) Remove(id string) error {
	if err := os.RemoveAll(in.path(id)); err != nil {
		return err
	}
	if err := SyncDir(in.Dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// SetAside renames a malformed file so that List passes over it, and returns its new path.
func (in Inbox) SetAside(path string) (string, error) {
	aside := path + ".malformed"
	return aside, os.Rename(path, aside)
}

func (in Inbox) path(id string) string { return filepath.Join(in.Dir, id+requestExt) }
