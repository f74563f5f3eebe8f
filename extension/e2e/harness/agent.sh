#!/bin/sh
# A scripted agent. It plays the cues that a test leaves in its folder, until one ends its turn.
case $AUTODEV_ROLE in
audit | review) cues=$1/audit ;;
lead | examiner) cues=$1/$AUTODEV_ROLE ;;
lane) cues=$1/lane-$AUTODEV_TASK ;;
*) cues=$1/$AUTODEV_PARTICIPANT ;;
esac
# It gives up after nine minutes with no cue, which is as long as a test may take.
idle=0
while [ $((idle += 1)) -le 5400 ]; do
	for cue in "$cues"/*.sh; do
		[ -e "$cue" ] || continue
		mv "$cue" "$cue.played"
		. "$cue.played"
		idle=0
	done
	sleep 0.1
done
echo "no cue came in $cues" >&2
exit 1
