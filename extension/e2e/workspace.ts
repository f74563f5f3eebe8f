import { beforeAll, expect, test } from "vitest";
import type { Editor } from "./harness/editor";
import { binary } from "./harness/places";
import { Project } from "./harness/project";
import { press, type Window } from "./harness/window";

export function workspace(editor: Editor): void {
  const shop = editor.share(
    new Project("shop", {
      ".autodev/goal.md": "Stock the shop.\n",
      "shelf.txt": "apples\npears\nplums\n",
    }),
  );
  const blog = editor.share(new Project("blog", { ".autodev/goal.md": "Write the blog.\n" }));
  const [clerk, writer] = [shop.hire("clerk"), blog.hire("writer")];
  let window: Window;

  const lens = (title: string) => window.page.locator(".codelens-decoration a", { hasText: title });

  beforeAll(async () => {
    window = await editor.follow(shop);
  });

  test("a fault in a participant's file is underlined", async () => {
    await window.statusBecomes("AutoDev (shop): No run");
    shop.write(".autodev/participants/typo.md", "---\nprovider: claud\n---\nYou help.\n");
    await window.openFile(shop, ".autodev/participants/typo.md");
    await window.page.locator(".squiggly-error").waitFor();
    await window.command("Go to Next Problem (Error, Warning, Info)");
    await window.page.locator(".marker-widget").getByText('did you mean "claude"').waitFor();
    shop.sh("rm .autodev/participants/typo.md");
  });

  test("the lens on a goal starts its own folder's run, once the user agrees", async () => {
    await window.openFile(blog, ".autodev/goal.md");
    await lens("Start").click();
    expect(await window.dialog.innerText()).toMatch(/Write the blog\.[^]*writer: command, edits, started as/);
    expect(blog.view().alive).toBe(false);
    await press(window.dialog, "Start");
    await window.statusBecomes("AutoDev (blog): Planning · writer");
    expect(shop.view().run).toBeUndefined();
  });

  test("a file that changed in mid-run has a lens that confirms it", async () => {
    blog.write(".autodev/goal.md", "Write the blog, in verse.\n");
    await lens("Confirm").click();
    await press(window.dialog, "Show Files");
    const question = await window.catch("Confirm this?");
    await window.page.locator(".multiDiffEditor").getByText("in verse").first().waitFor();
    await press(question, "Confirm");
    await expect.poll(() => blog.view().goal).toBe("Write the blog, in verse.");
  });

  test("a selection goes to the run of the folder that holds it, with its file and lines", async () => {
    shop.autodev("start", "--yes");
    // Before the turn begins, a message would go straight onto the thread.
    await expect.poll(() => shop.view().speaking).toBeDefined();
    await window.openFile(shop, "shelf.txt");
    for (const key of ["ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown"])
      await window.page.keyboard.press(key);
    await window.command("AutoDev: Send Selection");
    await window.enter("Say something", "@clerk Sold out.");
    await expect
      .poll(() => shop.view().queued)
      .toMatchObject([
        { to: "clerk", text: "Sold out.\n\n`shelf.txt:2-3`\n\n```plaintext\npears\nplums\n```" },
      ]);
    await press(await window.catch("Message queued."), /^Clear Notification/);
  });

  test("a gate in another folder raises a badge and a notification, whose text stays text", async () => {
    const action = "echo [Show](command:autodev.stop)";
    clerk.post("gate", "Ready to order.", { action }).post("say", "I have read the selection.");
    const notification = await window.catch("shop: clerk asks to run: echo [Show]");
    expect(await notification.locator(".notification-list-item-message a").count()).toBe(0);
    await expect.poll(() => window.badge.innerText()).toBe("1");

    await press(notification, "Approve");
    await expect
      .poll(() => shop.thread().find((post) => post.verdict)?.verdict)
      .toMatchObject({ approved: true });
    await window.badge.waitFor({ state: "hidden" });
  });

  test("dismissing a gate's notification answers nothing, and the palette does", async () => {
    writer.post("gate", "Ready to publish.", { action: "git push" });
    const notification = await window.catch("writer asks to run: git push");
    await press(notification, /^Clear Notification/);
    await window.command("AutoDev: Deny Gate...");
    await window.enter("Reason", "Not in verse.");
    await expect
      .poll(() => blog.thread().flatMap((post) => post.verdict ?? []))
      .toMatchObject([{ approved: false, reason: "Not in verse." }]);
  });

  test("the run controls act on the chosen folder, with the view closed", async () => {
    await window.command("AutoDev: Choose Folder...");
    await window.pick("shop");
    await window.statusBecomes("AutoDev (shop): Running");
    await window.command("AutoDev: Pause At...");
    await window.enter("A time such as", "2999-01-02 07:00");
    await expect.poll(() => shop.view().deadline).toMatch(/^2999-/);
    for (const [command, status] of [
      ["Pause", "Pausing"],
      ["Resume", "Running"],
      ["Stop", "Stopped"],
      ["Start", "Running"],
      ["Stop", "Stopped"],
    ]) {
      await window.command(`AutoDev: ${command}`);
      await window.statusBecomes(status);
    }
    await window.command("AutoDev: New Run...");
    await press(window.dialog, "Archive");
    await window.statusBecomes("AutoDev (shop): No run");
    expect(blog.view().alive).toBe(true);
    blog.autodev("stop");
  });

  test("a setting names another binary, and a wrong one is explained", async () => {
    await window.showView();
    editor.configure("Machine", { "autodev.path": "/no/such/autodev" });
    await window.statusBecomes("Disconnected");
    await window.sees("The autodev.path setting names /no/such/autodev");

    editor.configure("Machine", { "autodev.path": binary() });
    await window.statusBecomes("No run");
    await expect.poll(() => editor.sidecars(), { message: "the bundled copy" }).toEqual([]);

    editor.configure("Machine", {});
    await expect.poll(() => editor.sidecars()).toHaveLength(1);
    await window.statusBecomes("No run");
  });

  test("the demo leaves the workspace alone, whose own goal may have a worktree", async () => {
    await window.command("AutoDev: Run the Demo");
    await window.statusBecomes("AutoDev (demo)");
    await window.panel.getByRole("article").first().waitFor();
    await press(window.panel.getByRole("note"), "End the demo");
    await window.statusBecomes("AutoDev (shop): No run");
    expect(shop.thread()).toEqual([]);

    await window.command("AutoDev: Start with a Goal...");
    await window.enter("What should the team achieve?", "Count the stock.");
    await window.pick("Use a separate worktree");
    await press(window.page.locator(".quick-input-widget"), "OK");
    expect(await window.dialog.innerText()).toMatch(/Count the stock\.[^]*worktree/);
    await press(window.dialog, "Cancel");
  });

  test("a dialog left open on one run's gate does not approve the next run's gate of the same id", async () => {
    const gateOfNewRun = async (action: string) => {
      shop.autodev("start", "--yes");
      clerk.post("gate", "Ready.", { action });
      await expect.poll(() => shop.view()).toMatchObject({ alive: false, needsYou: [{ id: "g1", action }] });
    };
    await gateOfNewRun("npm publish");
    await window.statusBecomes("Gated");
    await window.command("AutoDev: Approve Gate...");
    await window.dialog.getByText("npm publish").waitFor();

    shop.autodev("new-run", "--yes");
    await gateOfNewRun("git push --force origin main");
    await press(window.dialog, "Approve");
    await window.catch("has been archived, so nothing was done");
    expect(shop.view().needsYou).toMatchObject([{ id: "g1", action: "git push --force origin main" }]);
    shop.autodev("new-run", "--yes");
    await window.statusBecomes("AutoDev (shop): No run");
  });
}
