import type { Class, LaneView, Need, RunView, Team, TaskState } from "../../../shared/protocol/protocol";
import { count, facts } from "../text/figures";
import type { Sign } from "./moves";

const states: Record<TaskState, Sign> = {
  waiting: { icon: "clockface", label: "waiting", tone: "plain" },
  ready: { icon: "circle-large", label: "ready", tone: "plain" },
  running: { icon: "loading", label: "running", tone: "active" },
  blocked: { icon: "warning", label: "blocked", tone: "urgent" },
  parked: { icon: "question", label: "parked", tone: "urgent" },
  done: { icon: "verified", label: "done", tone: "active" },
  merging: { icon: "git-merge", label: "merging", tone: "active" },
  pr_open: { icon: "git-pull-request", label: "PR open", tone: "good" },
  merged: { icon: "pass-filled", label: "merged", tone: "good" },
  dropped: { icon: "circle-slash", label: "dropped", tone: "plain" },
};

/** `isLive` is whether anything runs the swarm: after a crash, its record still says that lanes do. */
export function stateOf({ state }: LaneView, isLive: boolean): Sign {
  if (state === "running" && !isLive) return { icon: "debug-pause", label: "stopped", tone: "plain" };
  return states[state] ?? { icon: "circle-large", label: state, tone: "plain" };
}

export function lanesAtWork({ alive, swarm }: RunView): LaneView[] {
  return alive && swarm ? swarm.lanes.filter(({ state }) => state === "running" || state === "merging") : [];
}

export function progress(lanes: LaneView[]): string {
  const planned = lanes.filter(({ state }) => state !== "dropped");
  const merged = planned.filter(({ state }) => state === "merged");
  return planned.length === 0 ? "no plan yet" : `${merged.length} of ${planned.length} merged`;
}

export function hasSeveralHosts(places: { host?: string }[]): boolean {
  return new Set(places.flatMap(({ host }) => host ?? [])).size > 1;
}

const classes: Record<Class, string> = {
  C1: "authority",
  C2: "consent",
  C3: "ambiguity",
  C4: "quality",
  C5: "damage",
  C6: "terms",
  C7: "capacity",
};

/** Why an escalation is the user's, and what waits on it. Empty for any other need. */
export function escalationOf(need: Need): string {
  return facts(need.class && `${need.class} ${classes[need.class] ?? ""}`, need.lane && `parks ${need.lane}`);
}

/** What confirming a swarm allows; nothing for a team with no lead. */
export function swarmTerms({ participants, config }: Team): string[] {
  const leader = participants.find(({ lead }) => lead);
  if (!leader) return [];
  const { maxLanes, shareLeadAccount, repos = [] } = config;
  return [
    `${leader.name} leads up to ${count(maxLanes, "lane")} at once.`,
    "Each lane gets a copy of your dependencies, .env and other ignored files.",
    shareLeadAccount && "Lanes may share accounts, the lead's among them.",
    repos.length > 0 && `Lanes may also work in: ${JSON.stringify(repos)}`,
  ].flatMap((term) => term || []);
}
