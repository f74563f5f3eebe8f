import { expect, test } from "vitest";
import { scenes } from "../testing/scenes";
import { swarm } from "../testing/swarm";
import { controls, headline } from "./status";

const running = scenes.running.view;

test.for([
  ["Running", running, ["pause", "stop"]],
  ["Pausing", { ...running, halting: "paused" }, ["resume", "stop"]],
  ["Stopping", { ...running, halting: "idle" }, []],
  ["Interrupted", { ...running, alive: false }, ["start", "newRun"]],
  ["Gated", scenes.gated.view, ["newRun"]],
  ["Paused", { ...swarm.view, status: "paused", alive: false }, ["start", "newRun"]],
  ["Paused", scenes.paused.view, ["start", "newRun"]],
  ["Completed", scenes.completed.view, ["newRun"]],
] as const)("a run that is %s offers only what would do something", ([label, view, offered]) => {
  expect([headline(view).label, controls(view)]).toEqual([label, offered]);
});
