import type { RunView, Status } from "../../../shared/protocol/protocol";
import type { Sign } from "./moves";

const signs: Record<Status, Sign> = {
  planning: { icon: "loading", label: "Planning", tone: "active" },
  running: { icon: "loading", label: "Running", tone: "active" },
  waiting: { icon: "clockface", label: "Waiting", tone: "active" },
  rate_limited: { icon: "dashboard", label: "Rate limited", tone: "urgent" },
  awaiting_user: { icon: "question", label: "Awaiting you", tone: "urgent" },
  gated: { icon: "shield", label: "Gated", tone: "urgent" },
  paused: { icon: "debug-pause", label: "Paused", tone: "urgent" },
  idle: { icon: "circle-large", label: "Stopped", tone: "plain" },
  error: { icon: "error", label: "Error", tone: "bad" },
  completed: { icon: "pass-filled", label: "Completed", tone: "good" },
};

const active: readonly Status[] = ["planning", "running", "waiting", "rate_limited"];

export const isWorking = (view: RunView) => view.alive && active.includes(view.status);

export function headline(view: RunView): Sign {
  if (isWorking(view) && view.halting) {
    return { icon: "loading", label: view.halting === "paused" ? "Pausing" : "Stopping", tone: "urgent" };
  }
  if (!view.alive && active.includes(view.status)) {
    return { icon: "debug-disconnect", label: "Interrupted", tone: "bad" };
  }
  return signs[view.status] ?? { icon: "circle-large", label: view.status, tone: "plain" };
}

export type Control = "start" | "resume" | "pause" | "stop" | "newRun";

/** The controls that would do something now. */
export function controls(view: RunView): Control[] {
  if (isWorking(view)) {
    if (!view.halting) return ["pause", "stop"];
    return view.halting === "paused" ? ["resume", "stop"] : [];
  }
  if (view.suspendAt) return ["stop"];
  const isFinished = view.status === "completed" && view.queued.length === 0;
  return isFinished || isBlocked(view) ? ["newRun"] : ["start", "newRun"];
}

/** What resumes a run that is not working, or what a pause waits for. */
export function wayOn(view: RunView): string {
  if (isWorking(view))
    return view.halting === "paused" ? "It pauses once no turn is under way. Stop does not wait." : "";
  if (hasStoppedToAsk(view) || isBlocked(view))
    return blocker(view)?.kind === "gate" ? "Approve or deny it to go on." : "Answer to go on.";
  return controls(view).includes("start") ? "Start goes on from here." : "A message reopens the run.";
}

/** The run's own gate or question, or else one of a swarm's. */
function blocker({ needsYou }: RunView) {
  const asked = needsYou.filter(({ kind }) => kind === "gate" || kind === "question");
  return asked.find((need) => !need.class) ?? asked[0];
}

/** A start would do nothing. An escalation parks only its own chain of tasks, so it does not count. */
const isBlocked = (view: RunView) => blocker(view) !== undefined && !blocker(view)?.class;

const hasStoppedToAsk = (view: RunView) =>
  blocker(view) !== undefined && (view.status === "gated" || view.status === "awaiting_user");

/** Why the run is not working, unless Needs you says so already. */
export function reasonShown(view: RunView): string {
  return hasStoppedToAsk(view) ? "" : view.reason;
}

/** When the run will pause, if it has yet to. */
export function deadlineAhead({ deadline, status }: RunView, now: number): string | undefined {
  return deadline && Date.parse(deadline) > now && status !== "completed" ? deadline : undefined;
}

export function hasBegun(view: RunView): boolean {
  return Boolean(view.run) || view.alive || view.seq > 0;
}
