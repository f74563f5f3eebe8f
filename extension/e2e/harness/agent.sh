#!/bin/sh
# A scripted agent. It plays the cues that a test leaves in its folder, until one ends its turn.
case $AUTODEV_ROLE in
audit | review) cues=$1/audit ;;
lead) cues=$1/lead ;;
lane) cues=$1/lane-$AUTODEV_TASK ;;
*) cues=$1/$AUTODEV_PARTICIPANT ;;
esac
while :; do
	for cue in "$cues"/*.sh; do
		[ -e "$cue" ] || continue
		mv "$cue" "$cue.played"
		. "$cue.played"
	done
	sleep 0.1
done
