package restore

import "golang.org/x/sys/unix"

func checkAttributes(name string) error {
	var stat unix.Stat_t
	err := unix.Lstat(name, &stat)
	if stat.Flags&(unix.UF_IMMUTABLE|unix.UF_APPEND|unix.SF_IMMUTABLE|unix.SF_APPEND) != 0 {
		return errLocked
	}
	return err
}
