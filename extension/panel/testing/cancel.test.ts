// A request that the user turns away from is cancelled.
import { expect, test } from "vitest";
import { button, eventually, open, stage } from "./harness";
import { proposal, scenes, type Scene } from "./scenes";
import { never } from "./stage";

const waiting = (scene: Scene, method: string, answers = {}): Scene => ({
  ...scene,
  answers: { ...scene.answers, ...answers, [method]: never },
});
const asked = (method: string) =>
  eventually(() => stage.calls.some((call) => call.method === method)).toBe(true);

test.each(["webview", "browser"] as const)(
  "in the %s, every way out of a dialog cancels its restore",
  async (host) => {
    const page = await open(
      waiting(scenes.restore, "autodev/restore"),
      host === "browser" ? host : undefined,
    );
    const ways = [
      () => button("Cancel").click(),
      () => button("Close").click(),
      () => page.keyboard.press("Escape"),
    ];
    for (const leave of ways) {
      stage.calls.length = 0;
      await button("Restore").click();
      await asked("autodev/restore");
      expect(stage.cancelled).toEqual([]);
      await leave();
      await eventually(() => stage.cancelled).toEqual(["autodev/restore"]);
      stage.cancelled.length = 0;
      await button("Restore to post 3").click();
    }
  },
);

test.each([
  ["autodev/merge", { ...scenes.completed, press: "Merge…" }, "Merge", "Cancel"],
  ["autodev/newRun", { ...scenes.completed, press: "New run" }, "Archive", "Cancel"],
  ["autodev/run", scenes.confirm, "Confirm and start", "Back"],
])("%s is cancelled while it waits", async (method, scene, accept, leave) => {
  await open(waiting(scene, method, { "autodev/mergePreview": proposal.baseline }));
  await button(accept).click();
  await asked(method);
  await button(leave).click();
  await eventually(() => stage.cancelled).toEqual([method]);
});
