package restore

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
)

// findObstacle returns why the system would refuse one of the steps, so that a
// restore does not find that out halfway.
func findObstacle(root *os.Root, steps []step) error {
	if len(steps) == 0 {
		return nil
	}
	d := newSurvey(root)
	defer d.close()
	onDisk := func(name string) string { return filepath.Join(root.Name(), name) }
	folders := []string{"."} // the new files are staged there
	for _, s := range steps {
		folders = append(folders, path.Dir(string(s.Path)))
	}
	mayReplace := map[string]func(name string) error{}
	for _, dir := range folders {
		if mayReplace[dir] != nil || d.state(dir).Kind != folder { // the restore makes the others
			continue
		}
		if err := mayChangeFolder(onDisk(dir)); err != nil {
			return fmt.Errorf("the folder %q cannot be changed (%w); make it writable, and try again", dir, err)
		}
		mayReplace[dir] = mayReplaceIn(onDisk(dir))
	}
	for _, s := range steps {
		check := mayReplace[path.Dir(string(s.Path))]
		if s.Before.Kind == absent {
			continue
		} else if check == nil {
			return changedError(string(s.Path))
		}
		if err := check(onDisk(string(s.Path))); err != nil {
			return fmt.Errorf("%q cannot be replaced (%w); free it, and try again", s.Path, err)
		}
	}
	return nil
}
