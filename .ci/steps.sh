# Sourced by .ci/test: runs steps side by side, times them, and remembers which failed.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
began=$(date +%s)
exec 3>&1

# live_step COMMAND... shows the command's output as it comes.
live_step() {
	since=$(date +%s) outcome=passed
	"$@" 2>&1 3>&- || outcome=FAILED
	printf '== %s in %4d s: %s\n' $outcome $(($(date +%s) - since)) "$*" | tee -a "$scratch/$outcome"
	[ $outcome = passed ]
}

# step COMMAND... shows the output in one piece at the end, so that it mixes with no other's.
step() {
	echo "== started: $*"
	log=$(mktemp "$scratch/log.XXXXXX") status=0
	live_step "$@" >"$log" || status=1
	printf '\n== output of %s\n%s\n' "$*" "$(cat "$log")"
	return $status
}

# together FUNCTION... runs each to its end, all at once.
# It is a pipeline because jobs started with & would ignore Ctrl-C.
together() {
	[ $# -eq 0 ] || lane "$1" </dev/null >&3 | { shift && together "$@"; }
}

# in_turn FUNCTION... starts each in that order, three at a time: enough to keep two cores busy while one waits.
in_turn() {
	queue=$*
	together take_turns take_turns take_turns
}

take_turns() {
	for job in $queue; do
		! mkdir "$scratch/taken-$job" 2>/dev/null || lane "$job"
	done
}

# A lane that breaks between its steps fails the run too.
lane() {
	("$1") || ! all_passed || echo "== FAILED: $1" >>"$scratch/FAILED"
}

all_passed() { [ ! -e "$scratch/FAILED" ]; }

finish() {
	printf '\n== all steps, in %d s\n' $(($(date +%s) - began))
	[ ! -e "$scratch/passed" ] || cat "$scratch/passed"
	all_passed || { cat "$scratch/FAILED" && exit 1; }
	echo "All passed."
	exit
}
