package capacity

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"autodev/shared/protocol"
)

func work1() protocol.Account { return protocol.Account{Name: "work1", Provider: protocol.Claude} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func using(percents map[string]float64) (reading protocol.Reading) {
	for name, percent := range percents {
		reading.Windows = append(reading.Windows, NewWindow(name, percent, time.Now().Add(5*time.Hour)))
	}
	return reading
}

type use = map[string]float64

func TestTheLevelIsThatOfTheTightestWindowThatApplies(t *testing.T) {
	for name, test := range map[string]struct {
		used   use
		policy Policy
		env    string
		line   string
		bar    protocol.Bar
	}{
		"no reading":       {line: "unknown"},
		"above low":        {used: use{"5h": 74}, line: "ok 26%"},
		"at low":           {used: use{"5h": 10, "7d": 75}, line: "low 25%"},
		"at critical":      {used: use{"5h": 100 * 0.9}, line: "critical 10%"},
		"own threshold":    {used: use{"5h": 60}, env: "AGENTKIT_CAPACITY_LOW=40", line: "low 40%"},
		"another model":    {used: use{"5h": 10, "seven_day_opus": 99}, policy: Policy{Model: "sonnet"}, line: "ok 90%"},
		"this model":       {used: use{"5h": 10, "7d-opus": 80}, policy: Policy{Model: "claude-Opus-5"}, line: "low 20%"},
		"no model named":   {used: use{"5h": 10, "7d-opus": 100}, line: "ok 90%"},
		"none applies":     {used: use{"7d-opus": 0}, policy: Policy{Model: "sonnet"}, line: "unknown"},
		"in the reserve":   {used: use{"7d": 70}, policy: Policy{ReserveWeeklyPercent: 30}, line: "critical 30%", bar: protocol.BarReserve},
		"not weekly":       {used: use{"5h": 70}, policy: Policy{ReserveWeeklyPercent: 30}, line: "ok 30%"},
		"used up":          {used: use{"5h": 104}, line: "critical 0%", bar: protocol.BarOverage},
		"overage allowed":  {used: use{"5h": 100}, policy: Policy{AllowOverage: true}, line: "critical 0%"},
		"capped":           {used: use{"5h": 36}, env: "AGENTKIT_CAPACITY_CAP=@other=1,@Work1=8", line: "critical 8%"},
		"capped, not read": {env: "AGENTKIT_CAPACITY_CAP=@work1=90", line: "unknown"},
	} {
		machine := Machine{Home: t.TempDir(), Env: []string{test.env}}
		must(t, machine.Record(work1(), using(test.used)))
		if got := machine.Cached(work1(), test.policy); got.Line != "capacity="+test.line+" @work1" || got.Bar != test.bar {
			t.Errorf("%s: got %q, barred by %q", name, got.Line, got.Bar)
		}
	}
}

func TestACapNeverRaises(t *testing.T) {
	now := time.Now()
	for used := 0.0; used <= 100; used += 5 {
		for limit := 0.0; limit <= 100; limit += 5 {
			r := record{Reading: using(use{"5h": used}), ReadAt: protocol.At(now), Cap: &limit}
			got := assess(work1(), r, Policy{}, limits{caps: map[string]float64{"work1": 50}}, now)
			if want := min(100-used, limit, 50); *got.Headroom != want {
				t.Fatalf("%v%% used under caps of %v and 50: got %v", used, limit, *got.Headroom)
			}
		}
	}
}

func TestTimeEndsBarsAndTrust(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		machine := Machine{Home: t.TempDir()}
		want := func(line string, bar protocol.Bar) {
			t.Helper()
			if got := machine.Cached(work1(), Policy{}); got.Line != "capacity="+line+" @work1" || got.Bar != bar {
				t.Errorf("got %q barred by %q, want %q and %q", got.Line, got.Bar, line, bar)
			}
		}
		reset := time.Now().Add(10 * time.Minute)
		must(t, machine.Record(work1(), protocol.Reading{Windows: []protocol.Window{NewWindow("5h", 99, reset)}, Overage: true}))
		want("critical 1%", protocol.BarOverage)
		must(t, machine.Refused(work1(), protocol.Refusal{Until: protocol.At(reset)}))
		want("critical 0%", protocol.BarRefused)
		time.Sleep(10 * time.Minute)
		want("ok 100%", "")
		time.Sleep(trustFor)
		want("unknown", "")

		must(t, machine.Record(work1(), using(use{"5h": 80})))
		time.Sleep(2 * trustFor)
		want("low 20%", "")
		must(t, machine.SetAside(work1(), "expired", "log in"))
		want("unknown", protocol.BarLogin)
		must(t, machine.Reinstate(work1()))
		want("low 20%", "")
	})
}

func TestAModelOutsideThePlanBarsOnlyItselfUntilItIsTriedAgain(t *testing.T) {
	machine, paid := Machine{Home: t.TempDir()}, using(use{"5h": 20})
	paid.PaidModel = "fable"
	must(t, machine.Record(work1(), paid))
	must(t, machine.Record(work1(), using(use{"5h": 21}))) // another model's turn
	for policy, want := range map[Policy]protocol.Bar{{Model: "Fable"}: protocol.BarOverage, {Model: "fable", AllowOverage: true}: "", {Model: "opus"}: "", {}: ""} {
		if got := machine.Cached(work1(), policy); got.Bar != want || want == "" && got.Level != protocol.LevelOK {
			t.Errorf("%+v is %s and barred by %q, want %q", policy, got.Level, got.Bar, want)
		}
	}
	must(t, machine.Retry(work1()))
	if got := machine.Cached(work1(), Policy{Model: "fable"}); got.Bar != "" {
		t.Errorf("it is still barred by %q", got.Bar)
	}
}

func TestASourceIsAskedOnceIn300SecondsAndLessWhileItFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var asked []int
		machine := Machine{Home: t.TempDir(), Read: func(context.Context, protocol.Account) (protocol.Reading, error) {
			if asked = append(asked, int(time.Since(began).Minutes())); len(asked) > 2 {
				return protocol.Reading{}, errors.New("down")
			}
			return using(use{"5h": 1}), nil
		}}
		for minute := range 130 {
			if got := machine.Check(t.Context(), work1(), Policy{}); (got.Level == protocol.LevelOK) != (minute < 10) {
				t.Fatalf("at minute %d, got %+v", minute, got)
			}
			time.Sleep(time.Minute)
		}
		if want := []int{0, 5, 10, 15, 25, 45, 85, 125}; !slices.Equal(asked, want) {
			t.Errorf("asked at the minutes %v, want %v", asked, want)
		}
	})
}

func TestTurnsThatReportOneModelsWindowDoNotHideTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		used := 10.0
		machine := Machine{Home: t.TempDir(), Read: func(context.Context, protocol.Account) (protocol.Reading, error) {
			return using(use{"5h": used, "7d-spark": 0}), nil
		}}
		machine.Check(t.Context(), work1(), Policy{})
		time.Sleep(trustFor + time.Second)
		used = 95
		must(t, machine.Record(work1(), using(use{"7d-spark": 0})))
		if cached, asked := machine.Cached(work1(), Policy{}), machine.Check(t.Context(), work1(), Policy{}); cached.Level != protocol.LevelUnknown || asked.Level != protocol.LevelCritical {
			t.Errorf("got %s, and then %s", cached.Line, asked.Line)
		}
	})
}

func TestASourceThatLagsDoesNotUndoWhatATurnJustReported(t *testing.T) {
	machine := Machine{Home: t.TempDir(), Read: func(context.Context, protocol.Account) (protocol.Reading, error) {
		return using(use{"5h": 20, "7d-fable": 50}), nil
	}}
	reported := using(use{"5h": 93})
	reported.Overage = true
	must(t, machine.Record(work1(), reported))
	if got := machine.Check(t.Context(), work1(), Policy{}); *got.Headroom != 7 || got.Bar != protocol.BarOverage || len(got.Windows) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestARefusalLiftsEarlyOnlyIfTheWindowBehindItEmpties(t *testing.T) {
	for usedWhenRefused, want := range map[float64]protocol.Bar{100: "", 36: protocol.BarRefused} {
		synctest.Test(t, func(t *testing.T) {
			machine := Machine{Home: t.TempDir(), Read: func(context.Context, protocol.Account) (protocol.Reading, error) {
				return using(use{"5h": 20}), nil
			}}
			must(t, machine.Record(work1(), using(use{"5h": usedWhenRefused})))
			must(t, machine.Refused(work1(), protocol.Refusal{Until: protocol.At(time.Now().Add(time.Hour))}))
			time.Sleep(cacheFor)
			if got := machine.Check(t.Context(), work1(), Policy{}); got.Bar != want {
				t.Errorf("refused at %v%%, got %+v", usedWhenRefused, got)
			}
		})
	}
}

func TestAProbeThatSaysNothingUsableGivesNoReading(t *testing.T) {
	for _, out := range []string{
		``, `[]`, `{"schema":"usage-v2","rows":[{"status":"ok","windows":[{"id":"5h","used_pct":1}]}]}`,
		`{"schema":"usage-v1","rows":[]}`,
		`{"schema":"usage-v1","rows":[{"status":"expired"},{"status":"ok","windows":[{"id":"5h","used_pct":1}]}]}`,
		`{"schema":"usage-v1","rows":[{"status":"ok","windows":[{"id":"5h","used_pct":null}]}]}`,
		`{"schema":"usage-v1","rows":[{"status":"ok","windows":[{"id":"5h","used_pct":-4}]}]}`,
		`{"schema":"usage-v1","rows":[{"status":"ok","windows":[{"id":"5h","used_pct":1,"resets_at":"soon"}]}]}`,
	} {
		if reading, err := parseUsage([]byte(out)); err == nil {
			t.Errorf("%s gave %+v", out, reading)
		}
	}
}
