package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"autodev/shared/protocol"
)

func inspect(pid int) (entry, error) {
	boot, err := bootID()
	if err != nil {
		return entry{}, err
	}
	e, err := readStat(pid, boot)
	// A /proc mounted with hidepid omits live processes, so ask the kernel too.
	if err != nil && (pid <= 0 || errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)) {
		return entry{}, errGone
	}
	return e, err
}

func table() (map[int]entry, error) {
	boot, err := bootID()
	if err != nil {
		return nil, err
	}
	files, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	all := map[int]entry{}
	for _, file := range files {
		if pid, err := strconv.Atoi(file.Name()); err == nil {
			if e, err := readStat(pid, boot); err == nil {
				all[pid] = e
			}
		}
	}
	return all, nil
}

func bootID() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id)), err
}

// readStat takes Birth from ticks since boot, which no change of the clock moves.
func readStat(pid int, boot string) (entry, error) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return entry{}, err
	}
	// Indexes of proc_pid_stat(5)'s fields after the name, which may hold any character.
	const state, parent, group, session, threads, started = 0, 1, 2, 3, 17, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= started {
		return entry{}, fmt.Errorf("/proc/%d/stat is too short", pid)
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(fields[field])
		return n
	}
	return entry{
		Process: protocol.Process{PID: pid, Birth: boot + ":" + fields[started]},
		started: int64(number(started)),
		parent:  number(parent),
		group:   number(group),
		session: number(session),
		// The first thread turns zombie while others may still hold files and locks.
		exited: (fields[state] == "Z" || fields[state] == "X") && number(threads) <= 1,
	}, nil
}
