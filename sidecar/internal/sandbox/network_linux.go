package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"autodev/sidecar/internal/sandbox/bridge"
)

// proxyPort is where the proxy is, in the process's own network.
const proxyPort = 18937

// innerNetwork is the one that bubblewrap gives a process. It is reached with sockets that the bridge makes there.
type innerNetwork struct {
	asking sync.Mutex
	bridge *net.UnixConn
}

// joinNetworks joins the process's network to the machine's, at the ports that the policy names.
func (l *launch) joinNetworks() error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "bridge"), os.NewFile(uintptr(pair[1]), "owner")
	defer ours.Close()
	l.atExit(func() { _ = theirs.Close() })
	conn, err := net.FileConn(ours)
	if err != nil {
		return err
	}
	l.atExit(func() { _ = conn.Close() })
	l.spec.Files = append(l.spec.Files, theirs)

	inner, ready := &innerNetwork{bridge: conn.(*net.UnixConn)}, make(chan error, 1)
	l.entered = func() bool {
		_ = theirs.Close() // Else the end of a bridge that never ran would go unseen.
		return <-ready == nil
	}
	served := l.listenOutside()
	go func() {
		err := l.listenInside(inner)
		if ready <- err; err != nil {
			_ = conn.Close()
			return
		}
		_, _ = conn.Write([]byte{bridge.Start}) // A bridge that has gone has ended the launch.
		for port, listener := range served {
			go forward(l.proxy.life, listener, &net.Dialer{Control: inner.swapSocket}, port)
		}
	}()
	return nil
}

// listenOutside takes the machine's side of the ports that the process serves. It can still use one that is taken, by itself.
func (l *launch) listenOutside() map[int]net.Listener {
	served := map[int]net.Listener{}
	for _, port := range l.Serve {
		if slices.Contains(l.Ports, port) {
			continue // It leads the other way.
		}
		if listener, err := l.listen(port); err == nil {
			served[port] = listener
		}
	}
	return served
}

// listenInside opens, for the process, the proxy and the ports of the machine's that it may reach.
func (l *launch) listenInside(inner *innerNetwork) error {
	inside := net.ListenConfig{Control: inner.swapSocket}
	for _, port := range slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(l.Ports), proxyPort)))) {
		for _, host := range []string{"127.0.0.1", "::1"} {
			listener, err := inside.Listen(l.proxy.life, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
			switch {
			case err != nil && port == proxyPort && host == "127.0.0.1":
				return err
			case err != nil: // A machine may have no IPv6, and the proxy leads to the port too.
			case port == proxyPort:
				l.proxy.serve(listener)
			default:
				context.AfterFunc(l.proxy.life, func() { _ = listener.Close() })
				go forward(l.proxy.life, listener, &net.Dialer{}, port)
			}
		}
	}
	return nil
}

// swapSocket puts a socket of the inner network in the place of one that is about to listen or connect.
func (n *innerNetwork) swapSocket(network, _ string, outer syscall.RawConn) error {
	family := byte(unix.AF_INET)
	if network == "tcp6" {
		family = unix.AF_INET6
	}
	sockets, err := n.ask(family)
	for _, socket := range sockets {
		defer unix.Close(socket)
	}
	if len(sockets) != 1 {
		return cmp.Or(err, errors.New("the sandbox has no such network"))
	}
	unreached := outer.Control(func(place uintptr) { err = unix.Dup3(sockets[0], int(place), unix.O_CLOEXEC) })
	return errors.Join(unreached, err)
}

func (n *innerNetwork) ask(family byte) (sockets []int, err error) {
	n.asking.Lock()
	defer n.asking.Unlock()
	if _, err := n.bridge.Write([]byte{family}); err != nil {
		return nil, err
	}
	rights := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := n.bridge.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:size])
	if len(messages) == 0 {
		return nil, err
	}
	return unix.ParseUnixRights(&messages[0])
}

// forward joins each connection that listener accepts to a port of the dialer's loopback.
func forward(ctx context.Context, listener net.Listener, dialer *net.Dialer, port int) {
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer near.Close()
			if far, err := dialer.DialContext(ctx, "tcp", fmt.Sprint("localhost:", port)); err == nil {
				join(ctx, near, far)
			}
		}()
	}
}
