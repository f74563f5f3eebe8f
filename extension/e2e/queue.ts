import { expect, test } from "vitest";
import type { RunRow } from "../../shared/protocol/protocol";
import type { Editor } from "./harness/editor";
import { Project } from "./harness/project";
import { press } from "./harness/window";

export function queue(editor: Editor): void {
  const project = editor.share(new Project("backlog", { "notes.txt": "None.\n" }));
  const scribe = project.hire("scribe");
  const runs = () => JSON.parse(project.autodev("runs", "--json")) as RunRow[];

  test("a goal is added from the palette, and its gate's notification leads to its run", async () => {
    const window = await editor.follow(project);
    await window.showView();
    await window.hideView();
    await window.command("AutoDev: Add a Goal...");
    await window.enter("A goal, or an issue", "Write the notes.");
    await window.enter("Tick any options", "");
    await press(window.dialog, "Add");
    await window.statusBecomes("1 working");
    const first = runs()[0].id;
    project.autodev("add", "--after", first, "Index the notes.");

    scribe.post("gate", "Ready to publish.", { action: "git push" });
    const notification = await window.catch("“Write the notes.”: scribe asks to run: git push");
    await window.statusBecomes("1 waiting for you, 1 queued · 1 item needs you");
    await press(notification, "Show");
    await window.seesPost("Ready to publish.");
    await window.statusBecomes("Gated");

    await press(window.panel, "All runs");
    await window.panel.getByRole("button", { name: "Add a goal…" }).waitFor();
    await window.panel.getByRole("button", { name: "Pair or unpair a phone…" }).waitFor();
    await press(window.panel.getByRole("listitem", { name: "Index the notes." }), "Drop");
    await window.statusBecomes("1 waiting for you, 1 stopped");
    expect(await window.violations()).toEqual([]);
    await window.command("AutoDev: Drop a Run...");
    await window.pick("Write the notes.");
    await window.badge.waitFor({ state: "hidden" });
    await expect.poll(runs).toMatchObject([{ status: "dropped" }, { status: "dropped" }]);
  });
}
