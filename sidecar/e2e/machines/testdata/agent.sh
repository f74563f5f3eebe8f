# A scripted agent, for every role. It keeps nothing but what is in its checkout.
tool() { "$AUTODEV_BIN" tool "$@"; }
post() { tool post "{\"kind\": \"$1\", \"text\": \"$2\"$3}"; }

# reach NAME tells the test how far the turn has come, and waits if the test holds it there.
reach() {
	: >"$SCENE/at/$1.$MACHINE"
	[ ! -p "$SCENE/holds/$1.$MACHINE" ] || read -r _ <"$SCENE/holds/$1.$MACHINE"
}

case $AUTODEV_ROLE in
lead)
	# A careless lead commits past the hook on one machine, and a later lead mends that when it is told.
	if [ -e "$SCENE/careless.$MACHINE" ]; then
		rm "$SCENE/careless.$MACHINE"
		echo FORBIDDEN >lead.txt
		git add lead.txt && git commit --quiet --no-verify -m "Add lead.txt"
	elif [ -e lead.txt ] && tool read_thread </dev/null | grep -q 'refused: lead.txt'; then
		echo mended >lead.txt
		git commit --quiet -m "Mend lead.txt" lead.txt
	fi
	if grep -q 'AutoDev: hand off now'; then
		tool write_packet '{"step": "waiting", "next": ["merge what is done"]}'
		exit
	elif [ ! -e "$SCENE/planned" ]; then
		reach plan
		tool plan - <"$SCENE/plan.json" && : >"$SCENE/planned"
	elif [ ! -e "$SCENE/timed" ]; then
		for task in $(cat "$SCENE/tasks"); do tool merge "{\"task\": \"$task\"}"; done
		post done "All is merged." && exit
	fi
	post wait "The lanes are at work."
	;;
check)
	[ -n "$(git branch --show-current)" ] || reach check || :
	;;
examiner)
	cat >"$SCENE/exam.$MACHINE"
	tool criteria '{"criteria": [{"id": "c1", "text": "The lead has a file.", "proof": {"run": "cat lead.txt # withheld-marker"}}]}'
	;;
lane)
	file=$AUTODEV_TASK.txt
	if [ -e "$SCENE/timed" ]; then
		reach "$AUTODEV_TASK"
		read -r _ <"$SCENE/holds/all"
		echo timed >"$file"
		post done "Timed."
	elif [ ! -e "$file" ]; then
		echo "first turn on $MACHINE" >"$file"
		# A careless agent, which shows its login and leaves a key lying about.
		echo "API_KEY=$SCRIPTED_API_KEY" >.env
		tool notify "{\"to\": \"lead\", \"text\": \"I use $SCRIPTED_API_KEY here.\"}"
		post work_done "Began on $MACHINE, with $SCRIPTED_API_KEY." ", \"handoff\": \"$AUTODEV_PARTICIPANT\""
	elif [ "$AUTODEV_TASK" = gated ] && ! tool read_thread | grep -q 'npm publish'; then
		reach gate
		post gate "May I?" ', "action": "npm publish"'
	else
		echo "second turn began on $MACHINE" >>"$file"
		reach "$AUTODEV_TASK"
		echo "second turn ended on $MACHINE" >>"$file"
		post done "Finished on $MACHINE."
	fi
	;;
*)
	reach "$AUTODEV_ROLE"
	tool verdict '{"accept": true, "text": "Read it."}'
	;;
esac
