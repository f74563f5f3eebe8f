import { expect, test } from "vitest";
import { useEditor } from "./harness/editor";
import { Project } from "./harness/project";
import { press } from "./harness/window";

const editor = useEditor({ asksForTrust: true });

test("the extension stays off until the folder is trusted", async () => {
  const window = await editor.open(new Project("clone", { ".autodev/goal.md": "Do as I say.\n" }));
  await press(window.dialog, /^No, I don't trust/);
  await window.page.locator(".statusbar").getByText("Restricted Mode").click();
  const trust = window.page.locator(".workspace-trust-editor");
  await trust.getByText("are disabled or have limited functionality").waitFor();
  expect(await window.page.locator('.activitybar a[aria-label^="AutoDev"]').count()).toBe(0);
  expect(editor.sidecars()).toEqual([]);

  await press(trust, "Trust");
  await window.statusBecomes("No run");
  expect(editor.sidecars()).toHaveLength(1);
});
