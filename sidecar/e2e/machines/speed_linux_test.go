package machines

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/swarm/plan"
)

const manyLanes = 100

// BenchmarkHundredLanes has every lane at work at once, then lets each finish. None is merged.
func BenchmarkHundredLanes(b *testing.B) {
	for _, workers := range []int{0, 4} {
		b.Run(fmt.Sprint("workers=", workers), func(b *testing.B) {
			for b.Loop() {
				runMany(b, workers)
			}
		})
	}
}

// runMany with no workers is the baseline: one machine, with its board in files.
func runMany(b *testing.B, workers int) {
	s := newScene(b)
	write(b, filepath.Join(s.dir, "timed"), "")
	var tasks, pool []string
	for n := range manyLanes {
		tasks = append(tasks, fmt.Sprint("t", n))
	}
	first := s.newMachine("a", lasting, "a1", "deputy")
	var others []*machine
	for n := range workers {
		others = append(others, s.newMachine(fmt.Sprint("w", n), lasting))
	}
	hosts := others
	if workers == 0 {
		first.settings.Board, hosts = protocol.BoardSettings{}, []*machine{first}
	}
	for _, m := range hosts {
		pool = append(pool, "many-"+m.name)
		m.settings.Accounts = append(m.settings.Accounts, protocol.Account{Name: "many-" + m.name, Provider: protocol.Command, Slots: manyLanes / len(hosts)})
		m.saveSettings()
	}
	first.found(map[string]any{"pool": append(pool, "deputy"), "succession": []string{"@deputy"}, "maxLanes": manyLanes}, tasks...)
	letPlan, letFinish := s.hold("plan.a"), s.hold("all")
	first.begin()
	for _, m := range others {
		m.serve()
	}

	before := s.etcdMetrics()
	letPlan()
	s.awaitSwarm("every launch", func() bool { return s.count(func(t *plan.Task) bool { return t.Running }) == manyLanes })
	planned, gaps := s.dispatchGaps()
	var atWork []time.Duration
	for _, task := range s.swarm.Tasks {
		point := task.ID + "." + strings.Replace(task.Lane.Host, "local", "a", 1)
		s.awaitAgent(point)
		info, err := os.Stat(filepath.Join(s.dir, "at", point))
		must(b, err)
		atWork = append(atWork, info.ModTime().Sub(planned))
	}
	letFinish()
	s.awaitSwarm("every task", func() bool {
		return s.count(func(t *plan.Task) bool { return t.Commit != "" && !t.Running }) == manyLanes
	})
	after := s.etcdMetrics()

	slices.Sort(gaps)
	b.ReportMetric(gaps[len(gaps)/2].Seconds()*1000, "ms/dispatch-p50")
	b.ReportMetric(gaps[len(gaps)*95/100].Seconds()*1000, "ms/dispatch-p95")
	b.ReportMetric(slices.Max(atWork).Seconds(), "s/all-at-work")
	b.ReportMetric(time.Since(planned).Seconds(), "s/all-done")
	b.ReportMetric(float64(len(s.acts))/manyLanes, "acts/lane")
	for unit, name := range map[string]string{
		"etcd-writes/lane": "etcd_debugging_mvcc_put_total", "etcd-requests/lane": "grpc_server_handled_total",
		"etcd-cpu-s/lane": "process_cpu_seconds_total", "etcd-B/lane": "etcd_mvcc_db_total_size_in_use_in_bytes",
	} {
		b.ReportMetric((after[name]-before[name])/manyLanes, unit)
	}
	first.autodev("stop")
}

func (s *scene) count(is func(*plan.Task) bool) (n int) {
	for _, task := range s.swarm.Tasks {
		if is(task) {
			n++
		}
	}
	return n
}

// dispatchGaps times each launch from when it fell due: at the plan, or at the launch before it.
func (s *scene) dispatchGaps() (planned time.Time, gaps []time.Duration) {
	var due time.Time
	for _, act := range s.acts {
		if act.Plan != nil {
			planned, due = act.TS.Time, act.TS.Time
		} else if act.Dispatch != nil {
			gaps, due = append(gaps, act.TS.Sub(due)), act.TS.Time
		}
	}
	return planned, gaps
}

// etcdMetrics sums each of etcd's own counters over its labels.
func (s *scene) etcdMetrics() map[string]float64 {
	settings := s.etcd.Settings
	own, err := tls.LoadX509KeyPair(settings.Cert, settings.Key)
	must(s.t, err)
	authority, err := os.ReadFile(settings.CA)
	must(s.t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{own}}}}
	response, err := client.Get(settings.Endpoints[0] + "/metrics")
	must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(s.t, err)
	sums := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		name, _, _ := strings.Cut(fields[0], "{")
		value, _ := strconv.ParseFloat(fields[len(fields)-1], 64) // a comment has none
		sums[name] += value
	}
	return sums
}
