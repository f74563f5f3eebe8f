// A scripted swarm, halfway through its plan.
import type { LaneView, Mark, Need, Seat } from "../../../shared/protocol/protocol";
import { ago, post, scene } from "./scenes";

const spend = (costUsd: number) => ({
  turns: 2,
  seconds: 90,
  inputTokens: 9,
  cachedTokens: 0,
  outputTokens: 9,
  costUsd,
});
const seat = (name: string, account: string): Seat => ({ name, account, host: "laptop", provider: "claude" });
const lane = (task: string, state: LaneView["state"], brief: string, rest: Partial<LaneView> = {}) => ({
  task,
  state,
  brief,
  spend: spend(0),
  ...rest,
});

const lanes = [
  lane("retry", "merged", "Retry a charge with one idempotency key", {
    account: "work2",
    host: "laptop",
    spend: spend(0.41),
  }),
  lane("gateway", "running", "Fake a slow gateway for the tests", {
    capacity: "capacity=low 22% @codex",
    host: "builder-1",
    spend: spend(0.2),
  }),
  lane("alerts", "parked", "Alert when an order is stuck", { account: "work3", host: "laptop" }),
  lane("docs", "waiting", "Describe the new behaviour", { detail: "for gateway" }),
];

const marks = (
  [
    [60, "epoch", "", "planner claims the lead"],
    [57, "plan", "", "Plan 1 adds retry, gateway, alerts and docs"],
    [56, "launch", "retry", "launched on laptop@work2"],
    [55, "launch", "gateway", "launched on builder-1@work4"],
    [36, "exit", "retry", "it is done"],
    [33, "launch", "alerts", "launched on laptop@work3"],
    [30, "merged", "retry", "merged 4f2a9c1e77b0"],
    [24, "handoff", "gateway", "@work4 to @codex (capacity_critical)"],
    [18, "epoch", "", "handover from planner to reviewer, because its account is nearly spent"],
    [8, "escalation", "alerts", "e1 C1: terraform apply"],
    [8, "exit", "alerts", "it is parked"],
  ] as const
).map(([minutes, kind, task, text], act): Mark => ({
  act,
  kind,
  task,
  text,
  ts: ago(minutes * 60),
  epoch: minutes > 18 ? 1 : 2,
  packet: kind === "handoff" ? "/runs/shop/packet.json" : undefined,
}));

const gate = { text: "The alert needs a queue.", action: "terraform apply" };
const need: Need = {
  ...gate,
  id: "e1",
  kind: "gate",
  from: "alerts",
  class: "C1",
  lane: "alerts",
  laneSeq: 2,
};

export const swarm = scene(
  {
    status: "running",
    alive: true,
    reason: "Lanes are at work.",
    needsYou: [need],
    swarm: {
      lead: "reviewer",
      epoch: 2,
      host: "laptop",
      capacity: "capacity=ok 81% @work5",
      succession: [seat("builder", "work2")],
      epochs: [
        { epoch: 1, since: ago(3600), kind: "claim", to: seat("planner", "work1") },
        { epoch: 2, since: ago(1080), kind: "handover", to: seat("reviewer", "work5") },
      ],
      revision: 1,
      lanes,
      marks: marks.length,
      spend: spend(0.84),
    },
  },
  [post(1, "planner", "Four tasks are planned.", { kind: "wait" })],
  {
    press: "Lanes",
    answers: { "autodev/timeline": marks },
    lanePosts: [
      post(1, "builder", "First the queue, then the alert."),
      post(2, "builder", gate.text, { ...gate, kind: "gate" }),
    ],
  },
);
