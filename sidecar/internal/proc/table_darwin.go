package proc

import (
	"strconv"

	"golang.org/x/sys/unix"

	"autodev/shared/protocol"
)

// zombie is SZOMB in <sys/proc.h>.
const zombie = 5

func inspect(pid int) (entry, error) {
	rows, err := unix.SysctlKinfoProcSlice("kern.proc.pid", pid)
	if err != nil {
		return entry{}, err
	}
	if len(rows) == 0 {
		return entry{}, errGone
	}
	return entryOf(&rows[0]), nil
}

func table() (map[int]entry, error) {
	rows, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil, err
	}
	all := map[int]entry{}
	for i := range rows {
		e := entryOf(&rows[i])
		e.session, _ = unix.Getsid(e.PID)
		all[e.PID] = e
	}
	return all, nil
}

// entryOf takes Birth from the time that the kernel stored at the fork, and never revises.
func entryOf(row *unix.KinfoProc) entry {
	return entry{
		Process: protocol.Process{PID: int(row.Proc.P_pid), Birth: strconv.FormatInt(row.Proc.P_starttime.Nano(), 10)},
		parent:  int(row.Eproc.Ppid),
		group:   int(row.Eproc.Pgid),
		exited:  row.Proc.P_stat == zombie,
	}
}
