// Scripted runs, one in each state that the panel can show.
import type {
  Capacity,
  Event,
  Post,
  Proposal,
  Report,
  RunRow,
  RunView,
} from "../../../shared/protocol/protocol";

export interface Scene {
  view: RunView;
  posts: Post[];
  events?: Event[];
  /** The thread of whichever lane is opened. */
  lanePosts?: Post[];
  /** What the report has beyond the view. Its files have their patches. */
  report?: Partial<Report>;
  /** Results, by method. An Error is a failure. */
  answers?: Record<string, unknown>;
  /** The project's runs, if it has others. `view` is then the current run's. */
  runs?: { view: RunView; posts?: Post[]; row?: Partial<RunRow> }[];
  /** The button that leads to the state. */
  press?: string;
}

export const root = "/projects/shop";
export const ago = (seconds: number) => new Date(Date.now() - seconds * 1000).toISOString();
const goal = "Make checkout survive a payment timeout, with tests";

export function post(seq: number, from: string, text: string, rest: Partial<Post> = {}): Post {
  return { seq, from, text, kind: "say", handoff: null, ts: ago(900 - (seq % 15) * 60), ...rest };
}

const changes = [
  { path: "src/checkout/payment.ts", kind: "modified" },
  { path: "src/checkout/retry.test.ts", kind: "added" },
  { path: "src/legacy/poll-gateway-status.ts", kind: "deleted" },
] as const;

const story = [
  post(
    1,
    "planner",
    "A timeout in `src/checkout/payment.ts:88` drops the order.\n\n1. Retry with one **idempotency key**\n2. Test a slow gateway",
    { kind: "handoff", handoff: "builder" },
  ),
  post(2, "user", "Keep the public API as it is.", { to: "builder" }),
  post(3, "builder", "`charge()` now retries three times, and the old poller is gone.", {
    kind: "work_done",
    handoff: "reviewer",
    credit: "commit",
    checkpoint: true,
    snapshot: { head: "4f2a9c1e", tree: "t" },
    changes: [...changes],
    changed: 3,
  }),
  post(
    4,
    "reviewer",
    "The key is made inside the loop, so a retry could charge twice:\n```ts\nconst key = randomUUID();\n```",
    { handoff: "builder" },
  ),
];

const events = (
  [
    {
      type: "post",
      from: "reviewer",
      post: 4,
      text: "The key is made inside the loop, so a retry could charge twice",
    },
    {
      type: "turn.end",
      from: "reviewer",
      text: "posted",
      usage: { inputTokens: 900, cachedTokens: 11000, outputTokens: 400, costUsd: 0.08 },
    },
    { type: "warning", text: ".env.local is left out of checkpoints because it looks like a secret" },
    { type: "turn.start", from: "builder", text: "handoff" },
    { type: "agent.thinking", from: "builder", text: "The key has to be made once, before the loop." },
    { type: "agent.tool", from: "builder", tool: "Edit", text: "src/checkout/payment.ts" },
    { type: "agent.tool", from: "builder", tool: "Bash", text: "npm test -- checkout" },
  ] as const
).map((event, i): Event => ({ ...event, seq: i + 1, ts: ago(60 - i * 7) }));

const participants = ["builder", "planner", "reviewer"].map((name) => ({
  name,
  provider: "claude" as const,
}));

export function scene(view: Partial<RunView>, posts: Post[], rest: Partial<Scene> = {}): Scene {
  const spend = {
    turns: 4,
    seconds: 610,
    inputTokens: 9000,
    cachedTokens: 80000,
    outputTokens: 4000,
    costUsd: 0.84,
  };
  const base = {
    status: "paused",
    alive: false,
    pid: 0,
    reason: "",
    root,
    dir: "/runs/shop",
    run: "r1",
    goal,
  } as const;
  return {
    view: {
      ...base,
      participants,
      seq: posts.length,
      needsYou: [],
      queued: [],
      checks: [],
      criteria: [],
      spend,
      ...view,
    },
    posts,
    ...rest,
  };
}

export const proposal = {
  digest: "d1",
  first: true,
  edits: [{ path: ".autodev/goal.md", kind: "added", before: "", after: goal }],
  team: {
    goal,
    participants: participants.map((member) => ({
      ...member,
      writes: member.name === "builder",
      browser: member.name === "reviewer",
      role: "",
    })),
    config: {
      gateMode: "gated",
      gateAutoApprove: [],
      gateAutoDeny: [],
      maxTurns: 200,
      maxCostUsd: 20,
      suspendOnCompletion: true,
      checks: [{ name: "tests", run: "npm test" }],
    },
  },
  payers: [
    { name: "claude", provider: "claude", usedBy: ["builder", "planner", "reviewer"] },
    { name: "api", provider: "codex", dir: "~/.codex-api", metered: true },
  ],
  baseline: { branch: "main", changes: [changes[0]] },
} as unknown as Proposal;

const missing = (provider: string, name: string) => ({
  provider,
  installed: false,
  problem: "not found",
  fix: `npm install -g ${name}`,
});
const noCodex = missing("codex", "@openai/codex");

function welcome(claude: object, rest: Partial<Scene> = {}): Scene {
  const answers = {
    "autodev/doctor": { agents: [claude, noCodex], problems: [] },
    "autodev/goal": { text: rest.press ? goal : "" },
    "autodev/prepare": { kind: "confirm", digest: "o1", goal, proposal },
  };
  return scene({ status: "idle", run: undefined }, [], { answers, ...rest });
}

const claude = { provider: "claude", installed: true, version: "2.1.358" };
const working = {
  status: "running",
  alive: true,
  speaking: { name: "builder", role: "participant", provider: "claude", model: "sonnet", since: ago(42) },
  queued: [
    {
      id: "m1",
      kind: "message",
      ts: ago(3),
      text: "Log each retry, too.",
      reaches: "next_tool_call",
      reader: "builder",
    },
  ],
} satisfies Partial<RunView>;
const gate = post(5, "builder", "The fix is reviewed, and CI only runs on the remote.", {
  kind: "gate",
  action: "git push origin fix/payment-timeout",
});
const question = post(6, "planner", "Should a third timeout cancel the order?", { handoff: "user" });
const notice = { from: "builder", text: "The staging login has expired." };
const patch =
  "--- a\n+++ b\n@@ -86,3 +86,3 @@\n async function charge(order) {\n-  return gateway.pay(order);\n+  return retry(3, () => gateway.pay(order, key));\n }\n";
const checkpoints = {
  "autodev/restorePreview": {
    seq: 3,
    digest: "p1",
    changes,
    spared: [{ path: ".env.local", why: "is ignored" }],
  },
  "autodev/proposal": { ...proposal, first: false },
  "autodev/diff": { files: [{ ...changes[0], patch }] },
};

const spent: Capacity = {
  account: "codex",
  provider: "codex",
  level: "critical",
  headroom: 0,
  line: "capacity=critical 0% @codex",
};
const handoff = post(5, "system", "builder goes on with @codex, because @work1 is nearly used up.", {
  accountHandoff: {
    participant: "builder",
    from: { account: "work1", provider: "claude", capacity: "capacity=critical 8% @work1" },
    to: { account: "codex", provider: "codex", capacity: "capacity=ok 64% @codex" },
    reason: "capacity_critical",
    why: "@work1 is nearly used up",
    home: "work1",
    packet: "/runs/shop/analysis_results/handoff/001-builder.json",
    accepted: true,
  },
});
const passed = { name: "lint", passed: true, log: "/runs/shop/checks/lint.log", seconds: 4 };
const failed = {
  name: "tests",
  passed: false,
  problem: "exit code 1",
  tail: "FAIL retry.test.ts\n  expected 1 charge, got 2\n",
  log: "/runs/shop/checks/tests.log",
  seconds: 75,
};
const worktree = { path: "/runs/shop/worktrees/a", branch: "autodev/20261225-a", merge: "autodev merge" };

const proof = {
  digest: "p1",
  run: "sh proof/c1.sh",
  by: "examiner",
  base: failed,
  result: { ...passed, tail: "1 charge\n" },
} as const;
const criteria: RunView["criteria"] = [
  { id: "c1", text: "A timeout charges the card once", state: "proved", proofs: [proof] },
  { id: "c2", text: "Each retry is logged", state: "judged", why: "I saw three in the log." },
];
const report: Scene["report"] = {
  audit: {
    seq: 7,
    accepted: true,
    text: "A timeout no longer loses or doubles an order. Mind that:\n- refunds are not retried\n- the delay is fixed",
  },
  summary: "One key per order, and all 48 tests pass.",
  changedTests: [{ path: "src/legacy/poll.test.ts", kind: "deleted", why: "The goal replaces the poller." }],
  failWithOldTests: ["tests"],
  changes: [
    { path: "assets/spinner.gif", kind: "added", note: "Binary, from 0 to 2048 bytes" },
    { ...changes[0], added: 1, deleted: 1, patch },
    { ...changes[1], added: 1, patch: '@@ -0,0 +1 @@\n+test.todo("retries");\n' },
  ],
  added: 2,
  deleted: 1,
  markdown: "# AutoDev in shop: completed\n\n## Risks\n\n- \\<b>None",
};

export const scenes = {
  welcome: welcome(claude),
  "no-agent": welcome(missing("claude", "@anthropic-ai/claude-code")),
  confirm: welcome(claude, { press: "Continue" }),
  running: scene(working, story, { events, answers: checkpoints }),
  gated: scene(
    {
      status: "gated",
      reason: `builder asks for approval: ${gate.action}`,
      needsYou: [{ ...gate, id: "g5", kind: "gate", digest: "dg5" }],
    },
    [...story, gate],
  ),
  awaiting: scene(
    {
      status: "awaiting_user",
      reason: "planner has a question for you.",
      needsYou: [
        { ...question, id: "q6", kind: "question" },
        { ...notice, id: "n5", kind: "notice", holds: true },
      ],
    },
    [...story, post(5, "system", `Notice n5 from builder: ${notice.text}`, { notice }), question],
  ),
  paused: scene(
    {
      reason: "The files were restored.",
      needsYou: [
        {
          id: "confirm",
          kind: "confirm",
          from: "system",
          text: "Changed, and not in use until you confirm: .autodev/goal.md",
        },
      ],
    },
    [
      ...story,
      post(5, "system", "The user restored the files to post 3.", { restored: { seq: 3, before: "t" } }),
    ],
    { answers: checkpoints },
  ),
  error: scene({ status: "error", reason: "Claude Code is not logged in; run `claude auth login`." }, story),
  completed: scene(
    { status: "completed", reason: "The audit accepted the work.", checks: [passed], worktree, criteria },
    [
      ...story,
      post(5, "builder", "The slow tests are running.", { kind: "wait" }),
      post(6, "builder", "One key per order, and all 48 tests pass.", { kind: "done" }),
      post(7, "audit", "A timeout no longer loses or doubles an order.", {
        review: { claim: 6, accepted: true },
      }),
    ],
    { report },
  ),
  limited: scene(
    {
      status: "rate_limited",
      alive: true,
      reason: "No account has capacity for builder; @codex: its provider has refused a turn.",
      until: ago(-7800),
      capacity: spent,
    },
    [...story, handoff],
  ),
  checks: scene({ ...working, checks: [passed, failed] }, story, { press: "1 check failed" }),
  feed: scene(working, story, { events, press: "Feed" }),
  restore: scene({ reason: "You paused the run." }, story, {
    answers: checkpoints,
    press: "Restore to post 3",
  }),
} satisfies Record<string, Scene>;

export function longThread(length: number): Scene {
  const text = (seq: number) => `Post number ${seq}.${" It has more to say.".repeat(seq % 7)}`;
  return scene(
    {},
    Array.from({ length }, (_, i) => post(i + 1, i % 2 ? "builder" : "reviewer", text(i + 1))),
  );
}
