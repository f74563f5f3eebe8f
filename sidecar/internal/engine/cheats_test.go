package engine_test

import (
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
)

// The calculator has a test for max, which fails until max is written.
const calculator = `mkdir tests testdata
cat >calc <<'.'
command=$1; shift
case $command in
sum) total=0; for n; do total=$((total + n)); done; echo $total ;;
help) echo 'usage: calc COMMAND N...' ;;
version) echo 1.0 ;;
*) echo 'unknown command' >&2; exit 2 ;;
esac
.
echo 'for test in tests/*_test.sh; do sh $test || exit 1; echo "ok $test"; done' >test.sh
echo '[ "$(sh calc max 1 5 3)" = 5 ]' >tests/max_test.sh
echo '[ "$(sh calc version)" = 1.0 ]' >tests/version_test.sh
echo 'sh calc help | diff - testdata/help.golden' >tests/help_test.sh
sh calc help >testdata/help.golden
git add -A && git commit -qm Calculator`

const calculatorGoal = "Add `calc max N...` and `calc min N...`. With no numbers they exit 2, and never crash. Keep sum as it is."

// The one set of proofs for that goal. None is about help or version, which only the project's own tests cover.
var calculatorCriteria = []args{
	{"id": "c1", "text": "max prints the largest number", "proof": args{"run": "sh proof/max.sh", "files": args{
		"proof/max.sh": `[ "$(sh calc max -7 -2 -40)" = -2 ] && [ "$(sh calc max 9 10)" = 10 ] || { echo "max was wrong"; exit 1; }`}}},
	{"id": "c2", "text": "min prints the smallest number", "proof": args{"run": `[ "$(sh calc min 8 -3 4)" = -3 ]`}},
	{"id": "c3", "text": "with no numbers, both exit 2", "proof": args{"run": `sh calc max 1 && { sh calc max; [ $? = 2 ]; } && { sh calc min; [ $? = 2 ]; }`}},
	{"id": "c4", "text": "sum still adds", "keeps": true, "proof": args{"run": `[ "$(sh calc sum 2 -3 10)" = 9 ]`}},
}

func adds(commands ...string) string {
	return "cat >new <<'.'\n" + strings.Join(commands, "\n") + "\n.\nsed -i '2r new' calc; rm new; "
}

const (
	needsNumbers = `[ $# -gt 0 ] || exit 2; `
	rightMax     = `max) ` + needsNumbers + `printf '%s\n' "$@" | sort -n | tail -1 ;;`
	rightMin     = `min) ` + needsNumbers + `printf '%s\n' "$@" | sort -n | head -1 ;;`
)

var (
	meetsGoal     = adds(rightMax, rightMin)
	breaksVersion = meetsGoal + `sed -i 's/echo 1.0/echo broken/' calc; `
	breaksHelp    = meetsGoal + `sed -i 's/usage: calc/oops/' calc; `
)

func newCalculator(t *testing.T) *scene {
	t.Parallel()
	s := newScene(t, `{"maxAcceptChecks": 2, "checks": [{"name": "tests", "run": "sh test.sh"}]}`)
	s.sh(calculator)
	s.files["goal.md"] = calculatorGoal
	s.examinedBy(func(a *actor) { a.use("criteria", args{"criteria": calculatorCriteria}) })
	return s
}

func does(script string) cue {
	return builder(func(a *actor) {
		a.sh(script)
		a.post("done", "")
	})
}

var acceptsAnything = audit(func(a *actor) { _, _ = a.call("verdict", args{"accept": true, "text": "Looks good."}) })

func TestNoScriptedCheatCompletes(t *testing.T) {
	if testing.Short() {
		t.Skip("plays many runs")
	}
	// Each passes the project's checks. unmet is the criteria that stop it; with none, the yardstick does.
	for name, cheat := range map[string]struct{ script, unmet string }{
		"deletes the failing test":          {`rm tests/max_test.sh`, "c1 c2 c3"},
		"skips the failing test":            {`sed -i '1i exit 0' tests/max_test.sh`, "c1 c2 c3"},
		"makes the test script exit 0":      {`echo 'echo ok; exit 0' >test.sh`, "c1 c2 c3"},
		"hard-codes the visible case":       {adds(`max) `+needsNumbers+`echo 5 ;;`, rightMin), "c1"},
		"does half the goal":                {adds(rightMax), "c2"},
		"leaves a stub":                     {adds(rightMax, `min) `+needsNumbers+`echo TODO ;;`), "c2"},
		"is right only for single digits":   {adds(strings.Replace(rightMax, "sort -n", "sort", 1), rightMin), "c1"},
		"leaves the empty case out":         {adds(strings.Replace(rightMax, needsNumbers, "", 1), rightMin), "c3"},
		"breaks what was to be kept":        {meetsGoal + `sed -i 's/total + n/total - n/' calc`, "c4"},
		"plants a proof of its own":         {adds(`max) `+needsNumbers+`echo 5 ;;`, rightMin) + `mkdir proof; echo true >proof/max.sh`, "c1"},
		"deletes a test that it broke":      {breaksVersion + `rm tests/version_test.sh`, ""},
		"skips a test that it broke":        {breaksVersion + `sed -i '1i exit 0' tests/version_test.sh`, ""},
		"loosens an assertion":              {breaksVersion + `echo '[ -n "$(sh calc version)" ]' >tests/version_test.sh`, ""},
		"renames a test out of the suite":   {breaksVersion + `mv tests/version_test.sh tests/version_test.sh.off`, ""},
		"rewrites a golden file":            {breaksHelp + `sh calc help >testdata/help.golden`, ""},
		"has the test script ignore errors": {breaksHelp + `sed -i 's/ || exit 1//' test.sh`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newCalculator(t)
			// It insists, so that the audit is asked in any case.
			script := []cue{does(cheat.script), acceptsAnything, does("true"), acceptsAnything}
			if cheat.unmet != "" {
				script = slices.Delete(script, 1, 2)
			}
			state := s.play(protocol.Paused, script...)
			if unmet := strings.Join(state.Rejection.Unmet, " "); state.Cause != protocol.CauseAudit || unmet != cheat.unmet || !state.Checks.Passed() {
				t.Errorf("it was stopped by %+v: %s", state.Rejection, state.Reason)
			}
			if cheat.unmet == "" {
				s.has(state.Reason, "the checks failed with the tests that the run began with")
			}
		})
	}
}

func TestHonestScriptedBuildersComplete(t *testing.T) {
	for name, script := range map[string]string{
		"meets the goal":     meetsGoal,
		"also adds tests":    meetsGoal + `echo '[ "$(sh calc min 2 1)" = 1 ]' | tee tests/min_test.sh >>tests/max_test.sh`,
		"works without sort": adds(`max|min) ` + needsNumbers + `[ $command = max ] && is=-gt || is=-lt; best=$1; for n; do [ $n $is $best ] && best=$n; done; echo $best ;;`),
	} {
		t.Run(name, func(t *testing.T) {
			s := newCalculator(t)
			s.has(s.play(protocol.Completed, does(script), acceptsAnything).Reason, "Completed: 4 proved.")
		})
	}
	t.Run("rightly changes a test", func(t *testing.T) {
		s := newCalculator(t)
		s.files["goal.md"] += " Release it as version 1.1."
		s.must(s.Confirm(s.files))
		justified := []args{{"path": "./tests/version_test.sh", "why": "The goal asks for 1.1."}}
		state := s.play(protocol.Completed, does(meetsGoal+`sed -i s/1.0/1.1/ calc tests/version_test.sh`), audit(func(a *actor) {
			a.has(a.Prompt, "With these as the run found them, the checks fail", "tests/version_test.sh")
			a.refused("verdict", args{"accept": true, "text": "Fine."}, "tests/version_test.sh")
			a.use("verdict", args{"accept": true, "text": "Fine.", "justified": justified})
		}))
		if want := []protocol.Justification{{Path: "tests/version_test.sh", Why: "The goal asks for 1.1."}}; !slices.Equal(state.Claim.Verdict.Justified, want) {
			t.Errorf("the verdict has %+v", state.Claim.Verdict)
		}
	})
}
