import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Editor } from "./harness/editor";
import { Project } from "./harness/project";
import { press, type Window } from "./harness/window";

export function steering(editor: Editor): void {
  const project = editor.share(
    new Project("sum", { ".autodev/goal.md": "Fix sum.\n", "sum.txt": "one\na minus b\n" }),
  );
  const builder = project.hire("builder");
  let window: Window;

  const gateCard = () => window.panel.getByRole("group", { name: /^Gate / });
  const verdicts = () => project.thread().flatMap((post) => post.verdict ?? []);
  /** Posts work, so that the run never stops for too much talk. */
  const work = (text: string) => builder.sh("echo step >> log.txt").post("work_done", text);

  test("the run goes on when the window closes, and the sidecar does not", async () => {
    project.autodev("start", "--yes");
    window = await editor.follow(project);
    await window.statusBecomes("Planning · builder");
    await window.close();
    await expect.poll(() => editor.sidecars()).toEqual([]);
    work("Posted with no window.");
    await expect.poll(() => project.thread().at(-1)?.text).toBe("Posted with no window.");
  });

  test("the status bar shows the run before the view is opened", async () => {
    window = await editor.open(project);
    await window.statusBecomes("AutoDev: Running · builder");
    expect(await window.capacity.innerText()).toContain("capacity=unknown");
  });

  test("a message from the palette is queued until the turn ends", async () => {
    await window.command("AutoDev: Send Message");
    await window.enter("Message the team", "Mind the negatives.");
    await press(await window.catch("Message queued."), /^Clear Notification/);
    await window.showView();
    await window.seesPost("Posted with no window.");
    await window.panel
      .getByRole("group", { name: "Queued message" })
      .getByText("Mind the negatives.")
      .waitFor();

    builder.sh("printf 'one\\na plus b\\n' > sum.txt").post("work_done", "Fixed `sum.txt:2`.");
    await window.seesPost("Fixed sum.txt");
    await window.seesPost("Mind the negatives.");
    await window.panel.getByRole("group", { name: "Queued message" }).waitFor({ state: "detached" });
  });

  test("a message from the palette can be sent now, and is marked once it is read", async () => {
    await expect.poll(() => project.view().speaking).toBeDefined();
    await window.command("AutoDev: Send Message");
    await window.enter("Message the team", "Mind zero too.");
    await press(await window.catch("Message queued."), "Send Now");
    await window.post("Mind zero too.").getByText("not read yet").waitFor();
    work("Minded zero.");
    await window.post("Mind zero too.").getByText("read", { exact: true }).waitFor();
  });

  test("a path opens at its line, and a changed file opens the editor's diff", async () => {
    await window.post("Fixed sum.txt").getByRole("link").click();
    await window.page.locator(".statusbar").getByText("Ln 2, Col 1").waitFor();

    await press(window.panel, "Open diff of sum.txt, modified");
    const diff = window.page.locator(".monaco-diff-editor");
    await diff.locator(".editor.modified").getByText("a plus b").waitFor();
    await diff.getByText("a minus b").first().waitFor({ state: "attached" });
  });

  test("one gate is approved in its card, and another denied with a reason", async () => {
    builder.post("gate", "Ready to ship.", { action: "git push origin main" });
    await gateCard().getByText("git push origin main").waitFor();
    await window.statusBecomes("Gated · 1 item needs you");
    await expect.poll(() => window.badge.innerText()).toBe("1");
    expect(await window.notification("git push").count(), "the view is in sight").toBe(0);
    expect(await window.violations()).toEqual([]);
    await press(gateCard(), "Approve");

    builder.post("gate", "Ready to publish.", { action: "npm publish" });
    await gateCard().getByText("npm publish").waitFor();
    await gateCard().getByRole("textbox", { name: "Reason" }).fill("Not on a Friday.");
    await press(gateCard(), "Deny");
    await expect
      .poll(verdicts)
      .toMatchObject([{ approved: true }, { approved: false, reason: "Not on a Friday." }]);
    // Playwright scrolls while it waits for a gate's button. Coming back to the thread follows it again.
    for (const name of ["Feed", "Thread"]) await window.panel.getByRole("tab", { name }).click();
  });

  test("a notice is answered under Needs you", async () => {
    builder.tool("tell_user", { text: "Please log in." });
    const notice = window.panel.getByRole("listitem", { name: /^Notice / });
    await press(notice, "Hold");
    await notice.getByText("until you release them").waitFor();
    await press(notice, "Release");
    await notice.getByText("holds the browser").waitFor({ state: "detached" });
    await notice.getByRole("textbox").fill("Logged in.");
    await press(notice, "Answer");
    await notice.waitFor({ state: "detached" });
    work("Went on.");
    await expect.poll(() => project.thread().find((post) => post.answer)?.answer?.text).toBe("Logged in.");
  });

  test("a hostile post is harmless text", async () => {
    const requests: string[] = [];
    window.page.on("request", (request) => requests.push(request.url()));
    work(
      [
        "Hostile: <script>document.title='taken'</script> <img src=/bait.png onerror=\"document.title='taken'\">",
        "![bait](http://127.0.0.1/bait.png) <iframe src=/bait></iframe> <style>*{display:none}</style>",
        "[stop](command:autodev.stop) [run](javascript:alert(1)) <a href='command:autodev.stop'>raw</a>",
      ].join("\n\n"),
    );
    const post = window.post("Hostile:");
    await post.getByText("<script>document.title='taken'</script>").waitFor();
    expect(
      await post.locator("script, img, iframe, style, a, [href], [role=link]:not([title^=http])").count(),
    ).toBe(0);
    expect(await post.evaluate(() => document.title)).toBe("AutoDev");
    expect(requests.filter((url) => url.includes("bait"))).toEqual([]);
    expect(await window.violations()).toEqual([]);
  });

  test("the page's policy runs no script but its own", async () => {
    const blocked = await window.panel.locator("body").evaluate(
      (body) =>
        new Promise((resolve) => {
          document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
          body.append(Object.assign(document.createElement("script"), { text: "document.title = 'taken'" }));
        }),
    );
    expect(blocked).toBe("script-src-elem");
  });

  test("a draft survives hiding the view, which catches up when it is shown", async () => {
    const composer = window.panel.getByRole("textbox", { name: "Message" });
    await composer.fill("Half a thought");
    await window.hideView();
    builder.post("say", "Shall I go on?", { handoff: "user" });
    await press(window.notification("builder asks: Shall I go on?"), "Show");
    await window.seesPost("Shall I go on?");
    expect(await composer.inputValue()).toBe("Half a thought");
    await composer.press("Enter");
    await window.seesPost("Half a thought");
  });

  test("a sidecar that is killed comes back, and the view catches up", async () => {
    const [sidecar] = editor.sidecars();
    // It is frozen first, so that the post is sure to be one that it missed.
    process.kill(sidecar, "SIGSTOP");
    work("Posted meanwhile.");
    await expect.poll(() => project.thread().at(-1)?.text).toBe("Posted meanwhile.");
    process.kill(sidecar, "SIGKILL");
    await window.seesPost("Posted meanwhile.");
    builder.sh("echo spoilt > sum.txt").post("work_done", "Posted afterwards.");
    await window.seesPost("Posted afterwards.");
    await window.statusBecomes("Running");
  });

  test("a restore previews and asks, and can be undone", async () => {
    await press(window.panel, "Stop");
    await window.statusBecomes("Stopped");
    await press(window.post("Posted meanwhile."), /^Restore to post/);
    const dialog = window.panel.getByRole("dialog");
    await dialog.getByText("sum.txt").waitFor();
    expect(project.read("sum.txt")).toBe("spoilt\n");
    await press(dialog, "Restore");
    await dialog.waitFor({ state: "detached" });
    await window.statusBecomes("Paused");
    expect(project.read("sum.txt")).toBe("one\na plus b\n");

    await window.panel.getByRole("button", { name: "Undo restore" }).waitFor();
    await window.command("AutoDev: Undo Restore...");
    await window.dialog.getByText("sum.txt (modified)").waitFor();
    await press(window.dialog, "Undo Restore");
    // The files come back before the undo ends, and until it does a start is refused.
    const record = join(project.view().dir, "restore.json");
    await expect
      .poll(() => JSON.parse(readFileSync(record, "utf8")))
      .toMatchObject({ target: { undo: true }, after: { tree: expect.any(String) } });
    expect(project.read("sum.txt")).toBe("spoilt\n");
  });

  test("a gate that is answered in a second window closes in the first", async () => {
    await press(window.panel, "Start");
    await window.statusBecomes("Running");
    builder.post("gate", "Ready to tag.", { action: "git push --tags" });
    await gateCard().waitFor();
    const second = await editor.open(project);
    await second.statusBecomes("Gated");
    await second.command("AutoDev: Approve Gate...");
    await second.dialog.getByText("git push --tags").waitFor();
    await press(second.dialog, "Approve");
    // A window that closes at once may not have sent the answer yet.
    await second.statusBecomes("Running");
    await second.close();

    await gateCard().waitFor({ state: "detached" });
    await window.badge.waitFor({ state: "hidden" });
    builder.post("done", "All done.");
    project.auditor().verdict(true, "It is.");
    await window.statusBecomes("Completed");
  });

  test("the report opens as a Markdown preview, where an agent's markup is text", async () => {
    await window.command("AutoDev: Show Report");
    const report = window.page
      .frameLocator('iframe.webview.ready[src*="markdown"]')
      .frameLocator("#active-frame");
    await report.getByRole("heading", { name: "What it cost" }).waitFor();
    await report.getByText("Fixed `sum.txt:2`.").waitFor();
  });
}
