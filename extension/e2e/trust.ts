import { expect, test } from "vitest";
import type { Editor } from "./harness/editor";
import { clickAtOnce, press } from "./harness/window";

export function trust(editor: Editor): void {
  test("the extension stays off until the folder is trusted", async () => {
    const window = await editor.openShared();
    await press(window.dialog, /^No, I don't trust/);
    await clickAtOnce(window.page.locator(".statusbar").getByText("Restricted Mode"));
    const trust = window.page.locator(".workspace-trust-editor");
    await trust.getByText("are disabled or have limited functionality").waitFor();
    expect(await window.page.locator('.activitybar a[aria-label^="AutoDev"]').count()).toBe(0);
    expect(editor.sidecars()).toEqual([]);

    // The page is drawn again several times while the editor finds its extensions.
    await clickAtOnce(trust.getByRole("button", { name: "Trust", exact: true }));
    await window.statusBecomes("No run");
    await expect.poll(() => editor.sidecars()).toHaveLength(1);
    await clickAtOnce(
      window.page.locator(".monaco-modal-editor-block").getByRole("button", { name: /^Close/ }),
    );
    await trust.waitFor({ state: "hidden" });
  });
}
