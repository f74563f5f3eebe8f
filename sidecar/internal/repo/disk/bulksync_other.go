//go:build !linux

package disk

// BulkSync is nil, as only Linux can wait for a whole file system to be synced.
func BulkSync(string, int) func() error { return nil }
