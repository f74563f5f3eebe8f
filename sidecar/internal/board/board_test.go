package board

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/internal/board/etcdtest"
	"autodev/sidecar/internal/project/settings"
)

const appendsEach = 15

// TestMain lets the test binary stand for another process on the same board.
func TestMain(m *testing.M) {
	home := os.Getenv("BOARD_TEST_HOME")
	if home == "" {
		m.Run()
	} else if err := otherProcess(home, os.Args[1], os.Args[2]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func otherProcess(home, job, key string) error {
	ctx := context.Background()
	b, err := Open(ctx, home, filepath.Join(home, "board"))
	if err != nil {
		return err
	}
	if job == "append" {
		return appendAll(ctx, Log[string]{b, key}, fmt.Sprint(os.Getpid()))
	}
	if _, err := b.(Etcd).Lease(ctx, key, []byte("other"), 3*time.Second); err != nil {
		return err
	}
	fmt.Println("held")
	_, err = io.ReadAll(os.Stdin)
	return err
}

func appendAll(ctx context.Context, log Log[string], writer string) error {
	var last int64
	for i := 0; i < appendsEach; {
		if err := log.After(ctx, last, func(n int64, _ string) error { last = n; return nil }); err != nil {
			return err
		}
		if stored, err := log.Append(ctx, last+1, fmt.Sprint(writer, " ", i)); err != nil {
			return err
		} else if stored {
			i++
		}
	}
	return nil
}

// machine is a home whose settings name a board.
type machine struct {
	*testing.T
	home  string
	board Board
}

func newMachine(t *testing.T, configured protocol.BoardSettings) machine {
	m := machine{T: t, home: t.TempDir()}
	if configured.Endpoints != nil {
		data, _ := json.Marshal(map[string]any{"board": configured})
		m.must(os.WriteFile(settings.Path(m.home), data, 0o600))
	}
	var err error
	m.board, err = Open(t.Context(), m.home, filepath.Join(m.home, "board"))
	m.must(err)
	t.Cleanup(func() { m.must(m.board.Close()) })
	return m
}

func (m machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m machine) equal(got, want any) {
	m.Helper()
	if got != want {
		m.Fatalf("got %#v, want %#v", got, want)
	}
}

func (m machine) get(key string) string {
	m.Helper()
	value, err := m.board.Get(m.Context(), key)
	m.must(err)
	return string(value)
}

func (m machine) swap(key, old, value string) bool {
	m.Helper()
	swapped, err := m.board.Swap(m.Context(), key, []byte(old), []byte(value))
	m.must(err)
	return swapped
}

func (m machine) list(folder string) string {
	m.Helper()
	entries, err := m.board.List(m.Context(), folder)
	m.must(err)
	return fmt.Sprintf("%s", entries)
}

func (m machine) watch(folder string) <-chan struct{} {
	changed, err := m.board.Watch(m.Context(), folder)
	m.must(err)
	return changed
}

// await looks only when signalled.
func (m machine) await(changed <-chan struct{}, key, want string) {
	m.Helper()
	for timeout := time.After(hang.Wait); ; {
		select {
		case <-changed:
			if m.get(key) == want {
				return
			}
		case <-timeout:
			m.Fatalf("no signal that %s became %q", key, want)
		}
	}
}

func (m machine) other(job, key string) *exec.Cmd {
	cmd := exec.CommandContext(m.Context(), os.Args[0], job, key)
	cmd.Env = []string{"BOARD_TEST_HOME=" + m.home}
	return cmd
}

// holdsEveryAppend checks that each writer's records are there once, in order.
func (m machine) holdsEveryAppend(folder string, writers int) {
	m.Helper()
	counts := map[string]int{}
	m.must(Log[string]{m.board, folder}.After(m.Context(), 0, func(_ int64, record string) error {
		writer, i, _ := strings.Cut(record, " ")
		m.equal(i, fmt.Sprint(counts[writer]))
		counts[writer]++
		return nil
	}))
	m.equal(len(counts), writers)
	for _, count := range counts {
		m.equal(count, appendsEach)
	}
}

func TestFilesConform(t *testing.T) { conform(t, protocol.BoardSettings{}) }

func TestEtcdConforms(t *testing.T) {
	conform(t, etcdtest.Start(t, etcdtest.Options{TLS: true}).Settings)
}

func conform(t *testing.T, settings protocol.BoardSettings) {
	rules := map[string]func(machine){
		"a swap needs the old value":            swapNeedsTheOldValue,
		"keys and values are any bytes":         keysAreAnyBytes,
		"bad keys and large values are refused": badInputIsRefused,
		"a folder is read and cleared whole":    folderIsReadAndClearedWhole,
		"racing processes lose no append":       racersLoseNoAppend,
		"a watch signals every change":          watchSignalsEveryChange,
	}
	if settings.Endpoints != nil {
		rules["a lease is exclusive until released"] = leaseIsExclusive
		rules["a lease ends with its holder"] = leaseEndsWithItsHolder
	}
	for name, rule := range rules {
		t.Run(name, func(t *testing.T) { rule(newMachine(t, settings)) })
	}
}

func folderIsReadAndClearedWhole(m machine) {
	for _, key := range []string{"run/a", "run/acts.parts/b", "run/threads/One/c", "run-2/d"} {
		m.swap(key, "", "v")
	}
	under := func(folder string) (keys string) {
		entries, err := m.board.List(m.Context(), folder)
		m.must(err)
		for _, entry := range entries {
			keys += entry.Key + "=" + string(entry.Value) + " "
		}
		return keys
	}
	m.equal(under("run"), "run/a=v run/acts.parts/b=v run/threads/One/c=v ")

	if shared, ok := m.board.(Etcd); ok {
		m.must(shared.Clear(m.Context(), "run"))
		m.equal(under("run")+under("run-2"), "run-2/d=v ")

		_, err := Etcd{shared.client, "run/a"}.Swap(m.Context(), "run/late", nil, []byte("v"))
		m.equal(errors.Is(err, ErrGone), true)
		_, err = Etcd{shared.client, "run-2/d"}.Swap(m.Context(), "run/allowed", nil, []byte("v"))
		m.must(err)
		m.equal(under("run"), "run/allowed=v ")
	}
}

func swapNeedsTheOldValue(m machine) {
	m.equal(m.get("swap/k")+m.list("swap"), "[]")
	m.equal(m.swap("swap/k", "x", "a"), false)
	m.equal(m.swap("swap/k", "", "a"), true)
	m.equal(m.swap("swap/k", "", "a") || m.swap("swap/k", "x", "b"), false)
	m.equal(m.swap("swap/k", "a", "b"), true)
	m.equal(m.get("swap/k"), "b")
	m.equal(m.swap("swap/k", "b", ""), true)
	m.equal(m.list("swap"), "[]")
}

func keysAreAnyBytes(m machine) {
	for _, key := range []string{"any", "any/é", "any/a", "any/A", "any/..", "any/%41", "any/a/b", "any/.live", "anyone/a"} {
		m.equal(m.swap(key, "", "\x00\xff"), true)
	}
	m.equal(strings.ReplaceAll(m.list("any"), " \x00\xff", ""), "[{any/%41} {any/..} {any/.live} {any/A} {any/a} {any/a/b} {any/é}]")
}

func badInputIsRefused(m machine) {
	largest := strings.Repeat("x", MaxValueBytes)
	m.equal(m.swap("bad/largest", "", largest), true)
	m.equal(m.swap("bad/largest", largest, largest[1:]), true)
	for key, value := range map[string]string{"": "x", "bad//k": "x", "bad/": "x", "bad/large": largest + "x"} {
		if _, err := m.board.Swap(m.Context(), key, nil, []byte(value)); err == nil {
			m.Errorf("%q was stored", key)
		}
	}
}

func racersLoseNoAppend(m machine) {
	racers := []*exec.Cmd{m.other("append", "race"), m.other("append", "race"), m.other("append", "race")}
	for _, racer := range racers {
		m.must(racer.Start())
	}
	for _, racer := range racers {
		m.must(racer.Wait())
	}
	m.holdsEveryAppend("race", len(racers))
}

func watchSignalsEveryChange(m machine) {
	changed, old := m.watch("not/yet/there"), ""
	for _, value := range []string{"a", "b", ""} {
		m.swap("not/yet/there/k", old, value)
		m.await(changed, "not/yet/there/k", value)
		old = value
	}
}

func leaseIsExclusive(m machine) {
	changed := m.watch("lease")
	first, err := m.board.(Etcd).Lease(m.Context(), "lease/k", []byte("first"), time.Minute)
	m.must(err)
	m.await(changed, "lease/k", "first")
	_, err = m.board.(Etcd).Lease(m.Context(), "lease/k", []byte("second"), time.Minute)
	m.equal(err, ErrTaken)
	m.equal(m.swap("lease/k", "", "second"), false)
	m.must(first.Release(m.Context()))
	<-first.Lost()
	m.await(changed, "lease/k", "")
	_, err = m.board.(Etcd).Lease(m.Context(), "lease/k", []byte("second"), time.Minute)
	m.must(errors.Join(err, first.Release(m.Context())))
	m.equal(m.list("lease"), "[{lease/k second}]")
}

func leaseEndsWithItsHolder(m machine) {
	changed, holder := m.watch("dies"), m.other("hold", "dies/k")
	_, err := holder.StdinPipe()
	m.must(err)
	output, err := holder.StdoutPipe()
	m.must(errors.Join(err, holder.Start()))
	said, _ := bufio.NewReader(output).ReadString('\n')
	m.equal(said, "held\n")
	m.await(changed, "dies/k", "other")
	m.must(holder.Process.Kill())
	_ = holder.Wait()
	m.await(changed, "dies/k", "")
}
