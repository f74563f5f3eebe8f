package journal

import "testing"

func TestFileSystemThatCannotSyncAFolderIsNoFault(t *testing.T) {
	if err := SyncDir("/proc"); err != nil {
		t.Error(err)
	}
}
