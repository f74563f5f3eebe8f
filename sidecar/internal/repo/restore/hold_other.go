//go:build !linux

package restore

// hold saves time only on Linux.
func (*cursor) hold(string) (release func() error) { return func() error { return nil } }
