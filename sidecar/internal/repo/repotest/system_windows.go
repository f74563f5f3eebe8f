package repotest

import "time"

// cpuTime is not measured: Windows does not total it for a process's children.
func cpuTime() time.Duration { return 0 }

func settleDisk() {}
