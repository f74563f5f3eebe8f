package daemon

import (
	"io"
	"os"
)

// maxLogBytes is the size past which daemon.log is cut to its newer half.
const maxLogBytes = 1 << 20

// boundedLog keeps the file at path short as it writes to out, which is aimed at it.
type boundedLog struct {
	path string
	out  io.Writer
}

func (b boundedLog) Write(line []byte) (int, error) {
	trimLog(b.path)
	return b.out.Write(line)
}

// trimLog rewrites the file in place. Rotating it would leave the stderr of the
// supervisor and the daemon, and so the trace of a panic, aimed at the old one.
func trimLog(path string) {
	if info, err := os.Stat(path); err != nil || info.Size() <= maxLogBytes {
		return
	}
	if all, err := os.ReadFile(path); err == nil {
		_ = os.WriteFile(path, all[max(len(all)-maxLogBytes/2, 0):], 0o600) // There is nowhere else to report it.
	}
}
