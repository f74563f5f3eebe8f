package runs

import "path/filepath"

// CachesDir holds the build and package caches of all the project's confined processes.
func (r Run) CachesDir() string { return filepath.Join(r.Project.Dir, "caches") }

// TaskCachesDir holds the caches that a swarm's tasks cannot share, until the run is archived.
func (r Run) TaskCachesDir() string { return filepath.Join(r.CachesDir(), r.own("tasks")) }

// ToolSettingsDir holds what confined tools read in place of the user's settings.
func (r Run) ToolSettingsDir() string { return filepath.Join(r.Project.Dir, "tool-settings") }
