package machines

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// networks numbers the subnets, so that tests can run side by side.
var networks atomic.Int32

// network is a bridge in the tests' own namespace. The servers listen on its address.
type network struct {
	t      testing.TB
	number int32
	ports  int
}

func newNetwork(t testing.TB) *network {
	n := &network{t: t, number: networks.Add(1)}
	// Without an address of its own, a bridge takes another whenever a cable comes or goes.
	ip(t, nil, "link set lo up", "link add name "+n.bridge()+" address 02:00:00:00:00:01 type bridge",
		"addr add "+n.hub()+"/24 dev "+n.bridge(), "link set "+n.bridge()+" up")
	return n
}

func (n *network) bridge() string          { return fmt.Sprint("hub", n.number) }
func (n *network) address(host int) string { return fmt.Sprintf("10.77.%d.%d", n.number, host) }
func (n *network) hub() string             { return n.address(1) }

// port is a network namespace with a cable to the bridge.
type port struct {
	t             testing.TB
	cable, bridge string
	// enter begins the command line of a program that runs in the namespace.
	enter []string
}

func (n *network) plugIn() port {
	holder := exec.Command("cat") // It ends with its input, and so with the tests at the latest.
	holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	input, err := holder.StdinPipe()
	must(n.t, err)
	must(n.t, holder.Start())
	n.t.Cleanup(func() {
		_ = input.Close()
		_ = holder.Wait()
	})
	n.ports++
	pid := strconv.Itoa(holder.Process.Pid)
	p := port{t: n.t, bridge: n.bridge(), cable: fmt.Sprintf("cable%d-%d", n.number, n.ports), enter: []string{"nsenter", "--net=/proc/" + pid + "/ns/net", "--"}}
	ip(n.t, nil, "link add name "+p.cable+" type veth peer name eth0 netns "+pid, "link set "+p.cable+" master "+n.bridge()+" up")
	ip(n.t, p.enter, "link set lo up", "addr add "+n.address(1+n.ports)+"/24 dev eth0", "link set eth0 up")
	return p
}

// cutOff drops every packet, and tells neither side.
func (p port) cutOff() { ip(p.t, nil, "link set "+p.cable+" nomaster") }

func (p port) reconnect() { ip(p.t, nil, "link set "+p.cable+" master "+p.bridge) }

func ip(t testing.TB, enter []string, commands ...string) {
	t.Helper()
	argv := append(append([]string{}, enter...), "ip", "-batch", "-")
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("ip %q (from iproute2, with nsenter from util-linux): %v\n%s", commands, err, output)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
