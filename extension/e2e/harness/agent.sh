#!/bin/sh
# A scripted agent. It plays the cues that a test leaves in its folder, until one ends its turn.
cues=$1/$AUTODEV_PARTICIPANT
[ "$AUTODEV_ROLE" = audit ] && cues=$1/audit
while :; do
	for cue in "$cues"/*.sh; do
		[ -e "$cue" ] || continue
		mv "$cue" "$cue.played"
		. "$cue.played"
	done
	sleep 0.1
done
