import { expect, test } from "vitest";
import type { Mark, MarkKind } from "../../../shared/protocol/protocol";
import { chart } from "./timeline";

const mark = (second: number, kind: MarkKind, epoch: number, task?: string): Mark => ({
  act: second,
  ts: new Date(second * 1000).toISOString(),
  kind,
  epoch,
  task,
  text: "",
});

test("a bar runs from a launch to its exit or to now, and an epoch to the next or its release", () => {
  const marks = [
    mark(0, "epoch", 1),
    mark(10, "launch", 1, "api"),
    mark(20, "handoff", 1, "api"),
    mark(30, "exit", 1, "api"),
    mark(40, "epoch", 2),
    mark(50, "launch", 2, "api"),
    mark(90, "epoch", 2),
  ];
  const rows = chart(marks, 100_000).map(({ task, bars, pins }) => ({
    task,
    bars: bars.map(({ from, to }) => `${from}-${to}`),
    pins: pins.map(({ at }) => at),
  }));
  expect(rows).toEqual([
    { task: "", bars: ["0-40", "40-90"], pins: [] },
    { task: "api", bars: ["10-30", "50-100"], pins: [20] },
  ]);
});
