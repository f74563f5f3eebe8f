package proc

import (
	"errors"
	"strconv"
	"unsafe"

	"golang.org/x/sys/windows"

	"autodev/shared/protocol"
)

const inspectAccess = windows.PROCESS_QUERY_LIMITED_INFORMATION | windows.SYNCHRONIZE

func inspect(pid int) (entry, error) {
	handle, err := windows.OpenProcess(inspectAccess, false, uint32(pid))
	if errors.Is(err, windows.ERROR_INVALID_PARAMETER) {
		return entry{}, errGone
	}
	if err != nil {
		return entry{}, err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	return entryOf(pid, handle)
}

// entryOf takes Birth from the creation time, which Windows stores once.
func entryOf(pid int, handle windows.Handle) (entry, error) {
	var created, exited, kernel, user windows.Filetime
	if err := windows.GetProcessTimes(handle, &created, &exited, &kernel, &user); err != nil {
		return entry{}, err
	}
	state, err := windows.WaitForSingleObject(handle, 0)
	if err != nil {
		return entry{}, err
	}
	return entry{
		Process: protocol.Process{PID: pid, Birth: strconv.FormatInt(created.Nanoseconds(), 10)},
		started: created.Nanoseconds(),
		exited:  state == windows.WAIT_OBJECT_0,
	}, nil
}

func table() (map[int]entry, error) {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	all := map[int]entry{}
	row := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(snapshot, &row); err == nil; err = windows.Process32Next(snapshot, &row) {
		if e, err := inspect(int(row.ProcessID)); err == nil {
			e.parent = int(row.ParentProcessID)
			all[e.PID] = e
		}
	}
	if !errors.Is(err, windows.ERROR_NO_MORE_FILES) {
		return nil, err
	}
	return all, nil
}
