package project

import (
	"fmt"
	"os"

	"golang.org/x/sys/windows"
)

// identityOf pairs a folder's file index with its time of birth, since indexes are used again.
func identityOf(dir string) string {
	folder, err := os.Open(dir)
	if err != nil {
		return ""
	}
	defer folder.Close()
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(folder.Fd()), &info) != nil {
		return ""
	}
	return fmt.Sprintf("%d-%d-%d", info.FileIndexHigh, info.FileIndexLow, info.CreationTime.Nanoseconds())
}
