package e2e

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
	shells "autodev/sidecar/internal/workspace"
)

// BenchmarkConfined starts a command as the daemon starts a check, in the sandbox and out of it by
// turns. The project is the source of pflag, and each build follows an edit to it.
func BenchmarkConfined(b *testing.B) {
	w := newWorkspace(b, "true")
	source, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/spf13/pflag").Output()
	w.must(err)
	w.must(os.CopyFS(w.root, os.DirFS(strings.TrimSpace(string(source)))))
	p, err := project.Find(w.root, filepath.Join(w.box.Home, ".autodev"))
	w.must(errors.Join(err, p.MakeDir()))
	// measure reads the whole machine's processor time, as a sandbox's is not credited to its parent.
	measure := func(setting, command string) (wall, processor float64) {
		w.must(os.WriteFile(filepath.Join(w.root, "edit.go"), fmt.Appendf(nil, "package pflag\n\nvar Edit = %d\n", time.Now().UnixNano()), 0o600))
		shell := shells.Shell{Run: runs.Current(p), Env: append(slices.Clone(w.box.Env), protocol.EnvSandbox+"="+setting, "CGO_ENABLED=0")}
		busy, start := busySeconds(w), time.Now()
		child, err := shell.Start(b.Context(), command, w.root)
		w.must(err)
		output, _ := io.ReadAll(child.Stdout)
		if child.Close(); child.ExitCode() != 0 {
			b.Fatalf("%s: %s", command, output)
		}
		return time.Since(start).Seconds(), busySeconds(w) - busy
	}
	for _, c := range []struct{ name, command string }{{"Build", "go build ./... && go test -vet=off ./..."}, {"Launch", "true"}} {
		b.Run(c.name, func(b *testing.B) {
			wall, processor := map[string][]float64{}, map[string]float64{}
			measure("off", c.command)
			measure("on", c.command)
			for b.Loop() {
				for _, setting := range []string{"off", "on"} {
					seconds, busy := measure(setting, c.command)
					wall[setting], processor[setting] = append(wall[setting], seconds), processor[setting]+busy
				}
			}
			rounds := len(wall["on"])
			on, off := slices.Sorted(slices.Values(wall["on"]))[rounds/2], slices.Sorted(slices.Values(wall["off"]))[rounds/2]
			b.ReportMetric(off*1000, "unconfined-ms")
			b.ReportMetric((on-off)*1000, "added-ms")
			b.ReportMetric(on/off, "x-unconfined")
			b.ReportMetric((processor["on"]-processor["off"])*1000/float64(rounds), "added-cpu-ms")
			if processor["off"] > 0 {
				b.ReportMetric(processor["on"]/processor["off"], "x-cpu")
			}
		})
	}
}

func busySeconds(w workspace) float64 {
	times, err := cpu.Times(false)
	w.must(err)
	return times[0].User + times[0].Nice + times[0].System
}
