package sandbox

import (
	"context"
	"io"
	"net"
	"sync"
)

// join copies between two connections, until both have ended or ctx does.
func join(ctx context.Context, a, b net.Conn) {
	closeBoth := func() { _, _ = a.Close(), b.Close() }
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()
	var copying sync.WaitGroup
	for to, from := range map[net.Conn]net.Conn{a: b, b: a} {
		copying.Go(func() {
			_, _ = io.Copy(to, from) // Each side learns of a failure from its own connection.
			if half, ok := to.(interface{ CloseWrite() error }); ok {
				_ = half.CloseWrite()
			}
		})
	}
	copying.Wait()
}
