import { expect, test } from "vitest";
import type { Editor } from "./harness/editor";
import { press } from "./harness/window";

export function trust(editor: Editor): void {
  test("the extension stays off until the folder is trusted", async () => {
    const window = await editor.openShared();
    await press(window.dialog, /^No, I don't trust/);
    await window.page.locator(".statusbar").getByText("Restricted Mode").click();
    const trust = window.page.locator(".workspace-trust-editor");
    await trust.getByText("are disabled or have limited functionality").waitFor();
    expect(await window.page.locator('.activitybar a[aria-label^="AutoDev"]').count()).toBe(0);
    expect(editor.sidecars()).toEqual([]);

    await press(trust, "Trust");
    await window.statusBecomes("No run");
    expect(editor.sidecars()).toHaveLength(1);
    await press(window.page.locator(".monaco-modal-editor-block"), /^Close/);
  });
}
