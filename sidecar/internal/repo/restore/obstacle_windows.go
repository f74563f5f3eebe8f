package restore

import "golang.org/x/sys/windows"

// For a folder, the right to write data is the right to add a file.
func mayChangeFolder(dir string) error { return mayOpen(dir, windows.FILE_WRITE_DATA) }

// mayReplaceIn also refuses a file that another program holds open.
func mayReplaceIn(string) func(name string) error {
	return func(name string) error { return mayOpen(name, windows.DELETE) }
}

func mayOpen(name string, access uint32) error {
	const (
		shared   = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
		anyEntry = windows.FILE_FLAG_BACKUP_SEMANTICS | windows.FILE_FLAG_OPEN_REPARSE_POINT
	)
	wide, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return err
	}
	handle, err := windows.CreateFile(wide, access, shared, nil, windows.OPEN_EXISTING, anyEntry, 0)
	if err != nil {
		return err
	}
	return windows.CloseHandle(handle)
}
