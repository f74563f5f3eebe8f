// A scripted night: a queue with a run in each state.
import type { RunRow, RunView } from "../../../shared/protocol/protocol";
import { post, root, scene, type Scene } from "./scenes";

export const idOf = (name: string) => `20261231-220000-${name}`;
export const pullURL = "https://forge.example/shop/pull/41";

function added(name: string, goal: string, view: Partial<RunView>, row: Partial<RunRow> = {}) {
  const run = idOf(name);
  const worktree = { path: `/runs/${name}/tree`, branch: `autodev/${run}`, ...view.worktree };
  return { view: scene({ run, addedId: run, goal, ...view, worktree }, []).view, row };
}

const action = "npm publish";
const gate = {
  id: "g1",
  kind: "gate",
  from: "builder",
  text: "Ready.",
  action,
  seq: 1,
  digest: "d",
} as const;
const done = { path: "/runs/done/tree", branch: "autodev/done", merge: "autodev merge" };

export const runs: NonNullable<Scene["runs"]> = [
  {
    ...added(
      "gate",
      "Release the retry fix",
      { status: "gated", needsYou: [gate], seq: 1 },
      { costUsd: 0.84 },
    ),
    posts: [post(1, "builder", "Ready. See `src/retry.ts`.", { kind: "gate", action })],
  },
  added("work", "Fix the <b>flaky</b> date test", { status: "running", alive: true }, { costUsd: 1.2 }),
  added("done", "Add a --json flag to the export command", { status: "completed", worktree: done }),
  added(
    "pull",
    "#12 The cart forgets its coupon",
    { status: "completed" },
    { costUsd: 2.05, pull: { state: "green", number: 41, url: pullURL } },
  ),
  added("wait", "Document the --json flag", { status: "queued", reason: "It waits its turn in the queue." }),
  {
    view: scene({ run: idOf("past"), goal: "Port the tests", status: "idle", archived: true, seq: 1 }, [])
      .view,
    posts: [post(1, "builder", "Half are ported.")],
    row: { past: true },
  },
];

export const queue = scene({ run: undefined, status: "idle", root }, [], { runs });
