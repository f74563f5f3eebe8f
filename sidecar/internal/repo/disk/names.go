package disk

import "os"

// Names lists a folder in order. One that is absent, or cannot be read, has none.
func Names(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
