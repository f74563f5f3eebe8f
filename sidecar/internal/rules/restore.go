package rules

import (
	"fmt"

	"autodev/shared/protocol"
)

// BeingRestored is what HalfRestored means while the restore is still at work.
func BeingRestored() Stop {
	stop := pause(protocol.CauseRestoring, "The files are being restored.")
	stop.Next = ""
	return stop
}

// HalfRestored is the status of a run from a restore's first change to its last.
func HalfRestored(target protocol.RestoreTarget) Stop {
	stop := pause(protocol.CauseRestore, "An undo stopped halfway, so the files are a mix of two states. Finish it to go on.")
	stop.Next = target.Command()
	if !target.Undo {
		stop.Reason = "A restore stopped halfway, so the files are a mix of two states. Finish it, or take it back with `autodev restore --undo`."
	}
	return stop
}

// Restored is the post that tells the team of a restore that left the checkout as after.
func Restored(target protocol.RestoreTarget, after protocol.Snapshot) protocol.Post {
	post := systemPost("The user " + describeRestore(target) + ". Commits, the thread and the memory were not rolled back, " +
		"so work that they tell of may be gone: look at the files before you go on.")
	post.Restored, post.Snapshot = &target, after
	return post
}

// BeforeTurn is the post that keeps ignored files which have changed since the last checkpoint.
func (s *State) BeforeTurn(files protocol.Snapshot) protocol.Post {
	post := systemPost(fmt.Sprintf("Checkpoint before %s's turn, as ignored files have changed.", s.Turn.Name))
	post.Snapshot = files
	return post
}

func describeRestore(target protocol.RestoreTarget) string {
	if target.Undo {
		return "undid the last restore of the files"
	}
	if target.Ignored {
		return fmt.Sprintf("restored the ignored files to checkpoint %d", target.Seq)
	}
	return fmt.Sprintf("restored the files to checkpoint %d", target.Seq)
}

func (s *State) applyRestoring(restoring protocol.Restoring, now protocol.Time) {
	s.Restoring = &restoring.RestoreTarget
	stop := HalfRestored(restoring.RestoreTarget)
	if restoring.Done {
		s.Restoring, stop = nil, pause(protocol.CauseUser, "You %s.", describeRestore(restoring.RestoreTarget))
	}
	s.applyStatus(protocol.StatusChange(stop), now)
}

// applyRestored drops an open done, and measures credit from the restored files.
func (s *State) applyRestored(after protocol.Snapshot) {
	s.Work.moveTo(after)
	s.Work.Left = after
	s.Claim = nil
	s.progressed()
	s.Rejections, s.Waits = 0, 0
}
