package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The versions of Landlock that brought what is used here.
const (
	abiPorts   = 4 // Linux 6.7
	abiIoctl   = 5
	abiScopes  = 6 // Linux 6.12
	abiSockets = 9
)

// firstUserPort is the lowest on which a server of the process's own could listen.
const firstUserPort = 1024

const (
	toRead = ll.AccessFSExecute | ll.AccessFSReadFile
	// toWrite is all but the making of devices.
	toWrite = ^landlock.AccessFSSet(ll.AccessFSMakeChar | ll.AccessFSMakeBlock)
	// ofFiles are the rights that a rule for a single file can hold.
	ofFiles = toRead | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSIoctlDev | ll.AccessFSResolveUnix
)

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"}

func kernelLandlock() (Mechanism, error) {
	abi, _ := ll.LandlockGetABIVersion() // It is below 1 where there is none.
	if abi < abiPorts {
		return Mechanism{Fix: "use Linux 6.7 or later, with Landlock on"}, errors.New("this kernel has none that can confine the network")
	}
	return landlockAt(abi), nil
}

// landlockAt uses no more than a version of Landlock has.
func landlockAt(abi int) Mechanism {
	gaps := []string{
		"Nothing inside a folder that agents may write is hidden or protected, so they can change git's config and hooks and their CLI's settings. A hook or a protected file that is new is set aside when the turn ends.",
		"A program that ignores the proxy can reach any host by UDP, or by TCP on a port from 1024 up. Only the ports that this machine's servers held when the turn began are closed.",
		"Agents can list hidden folders, change the mode and times of your files, and use your terminals and /dev/shm.",
	}
	if abi < abiScopes {
		gaps = append(gaps, "Agents can signal your other processes, AutoDev's included, and reach abstract sockets, such as X11's.")
	}
	if abi < abiSockets {
		gaps = append(gaps, "Agents can reach your Unix sockets by their paths. Through Docker's or the session bus they can leave the sandbox, and through an SSH agent's use your keys.")
	}
	return Mechanism{Gaps: gaps, confine: func(l *launch) error { return l.underLandlock(abi) }}
}

func (l *launch) underLandlock(abi int) error {
	config := landlock.Config{HandledAccessFS: landlock.V4.HandledAccessFS, HandledAccessNet: ll.AccessNetConnectTCP}
	if abi >= abiIoctl {
		config.HandledAccessFS |= ll.AccessFSIoctlDev
	}
	if abi >= abiScopes {
		config.Scoped = landlock.V6.Scoped
	}
	if abi >= abiSockets {
		config.HandledAccessFS |= ll.AccessFSResolveUnix
	}
	closed, err := l.shareNetwork()
	if err != nil {
		return err
	}
	fd, _, err := config.NewRulesetFD(append(portRules(l.Ports, closed), l.fileRules(config.HandledAccessFS)...)...)
	if err != nil {
		return err
	}
	ruleset := os.NewFile(uintptr(fd), "landlock")
	l.atExit(func() { _ = ruleset.Close() })
	l.spec.Files = append(l.spec.Files, ruleset)
	l.keptBy(l.self, stageRestrict, strconv.Itoa(2+len(l.spec.Files)))
	return nil
}

// portRules opens each port by itself, as Landlock knows no ranges and no addresses.
func portRules(allowed, closed []int) []landlock.Rule {
	all := make([]landlock.Rule, 0, math.MaxUint16)
	for port := 1; port <= math.MaxUint16; port++ {
		if _, isClosed := slices.BinarySearch(closed, port); !isClosed && (port >= firstUserPort || slices.Contains(allowed, port)) {
			all = append(all, landlock.ConnectTCP(uint16(port)))
		}
	}
	return all
}

func (l *launch) fileRules(handled landlock.AccessFSSet) (granted []landlock.Rule) {
	grant := func(rights landlock.AccessFSSet, path string) {
		info, err := os.Lstat(path)
		if err != nil || info.Mode()&os.ModeSymlink != 0 { // What a link leads to has rules of its own.
			return
		} else if !info.IsDir() {
			rights &= ofFiles
		}
		granted = append(granted, landlock.PathAccess(rights&handled, path).IgnoreIfMissing())
	}
	more := append(l.systemRules(), rule{"/dev", private}, rule{"/dev/shm", readable}, rule{l.temp, writable})
	// Shared memory is made of files, but to open their folder would open all that is kept in it.
	if !slices.ContainsFunc(slices.Concat(l.Hide, l.Protect), func(path string) bool { return Holds("/dev/shm", Resolve(path)) }) {
		more = append(more, rule{"/dev/shm", writable})
	}
	all := l.rules(more...)
	grant(ll.AccessFSReadDir, "/")
	l.remains.Programs = map[string][]string{}
	for _, r := range append(rules{{"/", readable}}, all...) {
		switch r.access {
		case readable:
			for _, path := range all.around(r.path) {
				grant(toRead, path)
			}
		case writable:
			grant(toWrite, r.path)
		case protected:
			l.remains.Programs[r.path] = programsIn(r.path)
		}
	}
	for _, path := range devices {
		grant(ofFiles|ll.AccessFSReadDir, path)
	}
	for _, path := range l.outerSockets(all) {
		grant(ll.AccessFSResolveUnix, path)
	}
	return granted
}

// around lists the largest parts of a readable path that hold nothing hidden, since Landlock can only allow.
func (rs rules) around(path string) (parts []string) {
	if rs.at(path) <= private {
		return nil
	}
	var names []string
	for _, r := range rs {
		if below, ok := strings.CutPrefix(r.path, strings.TrimSuffix(path, "/")+"/"); ok && r.access <= private {
			name, _, _ := strings.Cut(below, "/")
			names = append(names, name)
		}
	}
	if names == nil {
		return []string{path}
	}
	entries, _ := os.ReadDir(path) // Of a folder that cannot be listed, only those names are known.
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		parts = append(parts, rs.around(filepath.Join(path, name))...)
	}
	return parts
}

// restrict becomes a program, under the ruleset that has the given descriptor.
func restrict(args []string) (exitCode int, err error) {
	runtime.LockOSThread() // Each of these calls is about one thread, which is the one that exec keeps.
	ruleset, _ := strconv.Atoi(args[0])
	var noCapabilities [2]unix.CapUserData
	err = cmp.Or(
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &noCapabilities[0]),
		ll.LandlockRestrictSelf(ruleset, 0),
		unix.Close(ruleset),
	)
	if err == nil {
		// With no terminal of its own, it cannot type into the user's.
		_, _ = unix.Setsid()
		err = unix.Exec(args[1], args[1:], os.Environ())
	}
	return 0, fmt.Errorf("start %s in the sandbox: %w", args[1], err)
}
