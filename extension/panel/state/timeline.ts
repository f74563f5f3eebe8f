// A swarm's marks, as rows of a chart.
import type { Mark, MarkKind } from "../../../shared/protocol/protocol";

/** Those that the bars do not tell already. */
const pinned: readonly MarkKind[] = ["handoff", "blocked", "escalation", "sent_back", "merged"];

/** Places are percents of the chart's width. */
export interface Bar {
  from: number;
  to: number;
  /** What began it. */
  mark: Mark;
}

export interface Row {
  /** Empty for the lead's. */
  task: string;
  bars: Bar[];
  pins: { at: number; mark: Mark }[];
}

/** The lead's row has a bar for each epoch, and a lane's one for each launch. */
export function chart(marks: readonly Mark[], end: number): Row[] {
  const start = Date.parse(marks[0]?.ts ?? "");
  const rows = new Map<string, Row>([["", { task: "", bars: [], pins: [] }]]);
  const open = new Map<string, Bar>();
  for (const mark of marks) {
    const { kind, task = "", epoch } = mark;
    const at = Math.min((100 * (Date.parse(mark.ts) - start)) / Math.max(end - start, 1), 100);
    const row = rows.get(task) ?? { task, bars: [], pins: [] };
    rows.set(task, row);
    const last = open.get(task);
    if (last && (kind === "exit" || kind === "epoch" || kind === "launch")) {
      last.to = at;
      open.delete(task);
    }
    // A release is marked in the epoch that it ends.
    if (kind === "launch" || (kind === "epoch" && epoch !== row.bars.at(-1)?.mark.epoch)) {
      const bar = { from: at, to: 100, mark };
      row.bars.push(bar);
      open.set(task, bar);
    }
    if (pinned.includes(kind)) row.pins.push({ at, mark });
  }
  return [...rows.values()];
}
