import { afterAll, expect, test } from "vitest";
import type { Editor } from "./harness/editor";
import { Phone } from "./harness/phone";
import { Project } from "./harness/project";
import { press } from "./harness/window";

export function phone(editor: Editor): void {
  const project = editor.share(new Project("pocket", { "notes.txt": "None.\n" }));
  const app = new Phone();
  afterAll(() => app.stop());

  test("a phone is paired by its answer to the test, though the view is hidden meanwhile, and then unpaired", async () => {
    await app.start();
    const window = await editor.follow(project);
    const dialog = window.panel.getByRole("dialog");
    await window.showView();
    await window.sees("What should the team do?");
    await press(window.panel, "Pair or unpair a phone…");
    await dialog.getByLabel("Server", { exact: true }).fill(app.server);
    await press(dialog, "Show the code");
    await dialog.getByRole("img", { name: "QR code" }).waitFor();
    const topic = await dialog.getByText(/^autodev-phone-/).innerText();
    expect(await dialog.innerText()).toMatch(/not https.*scan this code/s);
    expect(await window.violations()).toEqual([]);

    await window.hideView();
    await window.notification("Waiting for the phone").waitFor();
    await app.press(topic, "Pair this phone");
    await window.notification(`Paired through ${app.server}.`).waitFor();

    await window.command("AutoDev: Pair or Unpair a Phone...");
    await press(dialog, "Unpair");
    await dialog.getByText("No phone is paired now").waitFor();
    await press(dialog, "Close");
  });
}
