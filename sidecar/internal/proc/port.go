package proc

import (
	"net"
	"sync"
)

// Ports hands out free TCP ports, and never one that it has out already: the
// system may offer that again while its holder is not listening.
type Ports struct{ out sync.Map }

// Take returns a port that is free on loopback now, and the way to give it back.
func (p *Ports) Take() (port int, release func(), err error) {
	for {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return 0, nil, err
		}
		defer listener.Close()
		port := listener.Addr().(*net.TCPAddr).Port
		if _, taken := p.out.LoadOrStore(port, true); !taken {
			return port, func() { p.out.Delete(port) }, nil
		}
	}
}
