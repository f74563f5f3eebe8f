package protocol

// Watching a run.
const (
	// MethodInfo says what the server offers.
	MethodInfo Method[Empty, ServerInfo] = "autodev/info"
	// MethodStatus says where the run stands.
	MethodStatus Method[StatusParams, RunView] = "autodev/status"
	// MethodSubscribe starts updates, in place of any with the same root and id.
	MethodSubscribe Method[SubscribeParams, Empty] = "autodev/subscribe"
	// MethodUnsubscribe ends them.
	MethodUnsubscribe Method[Subscription, Empty] = "autodev/unsubscribe"
	// MethodThread returns a page of posts.
	MethodThread Method[PageParams, PostPage] = "autodev/thread"
	// MethodFeed returns a page of events.
	MethodFeed Method[PageParams, EventPage] = "autodev/feed"
	// MethodMemory returns memory.md.
	MethodMemory Method[Target, MemoryView] = "autodev/memory"
	// MethodChanged lists the files that the team has changed since the run began.
	MethodChanged Method[Target, []Change] = "autodev/changed"
	// MethodReport sums up the run.
	MethodReport Method[Target, Report] = "autodev/report"
	// MethodScreenshot returns one of the report's screenshots.
	MethodScreenshot Method[ScreenshotParams, FileContent] = "autodev/screenshot"

	// NotifyUpdate is what is new to a subscription.
	NotifyUpdate Notification[Update] = "autodev/update"
)

// From a goal to a started run.
const (
	// MethodDoctor finds the agent programs, and what would stop a run.
	MethodDoctor Method[Target, Diagnosis] = "autodev/doctor"
	// MethodInit writes what .autodev/ lacks.
	MethodInit Method[Target, InitResult] = "autodev/init"
	// MethodGoal returns goal.md, which may be empty.
	MethodGoal Method[Target, GoalView] = "autodev/goal"
	// MethodSetGoal replaces goal.md, which counts once it is confirmed.
	MethodSetGoal Method[GoalParams, Empty] = "autodev/setGoal"
	// MethodPrepare is the first half of `autodev run`: it sets the project up if
	// need be, and says what the user must agree to.
	MethodPrepare Method[PrepareParams, StartPlan] = "autodev/prepare"
	// MethodRun is the second half: it carries out the StartPlan, and starts the run.
	MethodRun Method[RunParams, RunResult] = "autodev/run"
	// MethodProposal says what confirming .autodev/ would mean.
	MethodProposal Method[Target, Proposal] = "autodev/proposal"
	// MethodConfirm accepts a Proposal, and says what that archived.
	MethodConfirm Method[ConfirmParams, ArchiveResult] = "autodev/confirm"
	// MethodDemo starts a scripted run in a scratch project, and returns its root.
	MethodDemo Method[Empty, Target] = "autodev/demo"
	// MethodEndDemo stops the demo and removes its project, as closing the connection does.
	MethodEndDemo Method[Empty, Empty] = "autodev/endDemo"
)

// Steering.
const (
	// MethodSend queues a message, and starts the run if it has stopped.
	MethodSend Method[SendParams, Receipt] = "autodev/send"
	// MethodSendNow does for a queued message what SendParams.Now does.
	MethodSendNow Method[SendNowParams, Receipt] = "autodev/sendNow"
	// MethodApprove approves a gate, and starts the run.
	MethodApprove Method[ApproveParams, Receipt] = "autodev/approve"
	// MethodDeny denies a gate, and starts the run.
	MethodDeny Method[DenyParams, Receipt] = "autodev/deny"
	// MethodAnswer answers a notice or a question.
	MethodAnswer Method[AnswerParams, Receipt] = "autodev/answer"
	// MethodHold holds the browser tools for a notice.
	MethodHold Method[ItemParams, Receipt] = "autodev/hold"
	// MethodRelease ends a notice's hold.
	MethodRelease Method[ItemParams, Receipt] = "autodev/release"
	// MethodDismiss closes a notice with no answer. It tells no agent, and starts nothing.
	MethodDismiss Method[ItemParams, Receipt] = "autodev/dismiss"
)

// Starting and stopping.
const (
	// MethodStart starts the run with the team as it was last confirmed.
	MethodStart Method[Target, StartResult] = "autodev/start"
	// MethodRelaunch starts a run that died, and no other.
	MethodRelaunch Method[Target, StartResult] = "autodev/relaunch"
	// MethodPause pauses the run when its turn ends.
	MethodPause Method[Target, Receipt] = "autodev/pause"
	// MethodPauseAt has it pause at a time, in place of any given before.
	MethodPauseAt Method[PauseAtParams, Receipt] = "autodev/pauseAt"
	// MethodResume withdraws a pause that has not taken effect.
	MethodResume Method[Target, Receipt] = "autodev/resume"
	// MethodStop ends the turn now, and whatever agents left running.
	MethodStop Method[Target, StopResult] = "autodev/stop"
	// MethodNewRunPreview says what a new run would do with the worktree.
	MethodNewRunPreview Method[Target, NewRunPreview] = "autodev/newRunPreview"
	// MethodNewRun archives the run.
	MethodNewRun Method[Target, ArchiveResult] = "autodev/newRun"
	// MethodMergePreview says what a merge would bring in and on which branch, and the user's changes that stay uncommitted.
	MethodMergePreview Method[MergeParams, MergePreview] = "autodev/mergePreview"
	// MethodMerge merges the work of a worktree into the user's checkout.
	MethodMerge Method[MergeParams, MergeResult] = "autodev/merge"
)

// Checkpoints.
const (
	// MethodCheckpoints lists the states that can be restored.
	MethodCheckpoints Method[Target, []Checkpoint] = "autodev/checkpoints"
	// MethodDiff says what one turn changed.
	MethodDiff Method[DiffParams, CheckpointDiff] = "autodev/diff"
	// MethodTeamDiff says what the team has changed in the whole run, less all that the user has.
	MethodTeamDiff Method[TeamDiffParams, TeamDiff] = "autodev/teamDiff"
	// MethodBranchPreview says what a branch of that change would hold.
	MethodBranchPreview Method[BranchParams, BranchPreview] = "autodev/branchPreview"
	// MethodBranch makes that branch.
	MethodBranch Method[BranchParams, BranchResult] = "autodev/branch"
	// MethodFileContent returns one side of a FileDiff.
	MethodFileContent Method[FileParams, FileContent] = "autodev/fileContent"
	// MethodQuiesce pauses a live run, and returns once its turn has ended, so that a preview holds.
	MethodQuiesce Method[Target, Empty] = "autodev/quiesce"
	// MethodRestorePreview says what a restore, or its undoing, would change.
	MethodRestorePreview Method[RestorePreviewParams, RestorePreview] = "autodev/restorePreview"
	// MethodRestore carries out a RestorePreview.
	MethodRestore Method[RestoreParams, RestoreResult] = "autodev/restore"
	// MethodPrunePreview says what pruning would drop.
	MethodPrunePreview Method[Target, PruneResult] = "autodev/prunePreview"
	// MethodPrune drops the checkpoints of archived runs.
	MethodPrune Method[Target, PruneResult] = "autodev/prune"
)

// Accounts.
const (
	// MethodAccounts lists the machine's accounts.
	MethodAccounts Method[Target, []Account] = "autodev/accounts"
	// MethodCapacity says where each stands, taking the readings that are due.
	MethodCapacity Method[Target, []Capacity] = "autodev/capacity"
	// MethodRetry has accounts that are spent or set aside tried again now, and starts a run that paused for them.
	MethodRetry Method[RetryParams, StartResult] = "autodev/retry"
	// MethodLeases lists who holds which.
	MethodLeases Method[Target, []Lease] = "autodev/leases"
)

// Swarms.
const (
	// MethodLanes lists the plan's tasks, each with its lane.
	MethodLanes Method[Target, []LaneView] = "autodev/lanes"
	// MethodLead returns the lead record.
	MethodLead Method[Target, LeadView] = "autodev/lead"
	// MethodTimeline lists what has happened to the lanes and the lead.
	MethodTimeline Method[TimelineParams, []Mark] = "autodev/timeline"
	// MethodHandover has the lead write its packet and hand over.
	MethodHandover Method[HandoverParams, LeadView] = "autodev/handover"
	// MethodTakeover replaces the lead at once.
	MethodTakeover Method[Target, LeadView] = "autodev/takeover"
	// MethodReleaseLead gives up the lead record until the next start.
	MethodReleaseLead Method[Target, LeadView] = "autodev/releaseLead"
)
