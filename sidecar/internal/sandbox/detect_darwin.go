package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

var mechanisms = []candidate{{"Seatbelt", seatbelt}}

var stages = map[string]stage{stageKeep: keep}

var seatbeltGaps = []string{
	"AutoDev's profile for Seatbelt has not been run on a Mac by its authors.",
	"The keychain is open, as agents' CLIs keep their logins there. So is the service that checks certificates, which reaches other hosts.",
	"Agents can reach a server that you start on this machine after a turn has begun, and write your temp and cache folders in /var/folders.",
	"A process that leaves its session outlives the turn, though confined, until `autodev stop`. That cannot find one of macOS's own programs, such as a shell, that is left by itself.",
}

func seatbelt() (Mechanism, error) {
	probe := seatbeltCommand(rules{{"/private/var/empty", writable}}, nil, nil, "")
	if err := try(append(probe, "/usr/bin/true")); err != nil {
		return Mechanism{Fix: "start AutoDev from a program that is not itself in a sandbox"}, err
	}
	return Mechanism{Gaps: seatbeltGaps, confine: (*launch).underSeatbelt}, nil
}

func (l *launch) underSeatbelt() error {
	closed, err := l.shareNetwork()
	if err != nil {
		return err
	}
	// Java's sockets are otherwise IPv6 ones, whose way to 127.0.0.1 Seatbelt does not count as loopback.
	l.addJavaOptions("-Djava.net.preferIPv4Stack=true")
	l.setEnv("TMPPREFIX", l.temp+"/zsh")
	all := l.rules(append(l.replaced(), rule{l.temp, writable})...)
	for _, path := range l.missing() {
		all = append(all, rule{path, protected})
	}
	l.keptBy(seatbeltCommand(all, l.outerSockets(all), closed, Resolve(os.TempDir()))...)
	return nil
}

// adoptOrphans does nothing: macOS hands every orphan to launchd.
func adoptOrphans() error { return nil }

// listeningPorts lists the TCP ports of the machine's servers.
func listeningPorts() (ports []int, err error) {
	table, err := exec.Command("/usr/sbin/netstat", "-an", "-p", "tcp").Output()
	if err != nil {
		return nil, fmt.Errorf("list this machine's servers: %w", err)
	}
	for line := range strings.Lines(string(table)) {
		const local, state = 3, 5
		if fields := strings.Fields(line); len(fields) > state && fields[state] == "LISTEN" {
			if port, err := strconv.Atoi(fields[local][strings.LastIndex(fields[local], ".")+1:]); err == nil {
				ports = append(ports, port)
			}
		}
	}
	return ports, nil
}
