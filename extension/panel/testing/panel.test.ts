// The panel in Chromium, against a scripted sidecar.
import axe from "axe-core";
import { expect, test } from "vitest";
import { button, called, eventually, focused, open, row, stage } from "./harness";
import { longThread, post, root, scene, scenes } from "./scenes";
import { themes } from "./stage";
import { swarm } from "./swarm";

const gapBelow = () =>
  stage.page.locator(".log-scroller").evaluate((e) => e.scrollHeight - e.clientHeight - e.scrollTop);

test.for(Object.entries({ ...scenes, swarm }))(
  "%s passes axe in every theme, and fits 250 px",
  async ([, scene]) => {
    const page = await open(scene);
    await page.setViewportSize({ width: 250, height: 720 });
    await page.evaluate(axe.source);
    for (const [theme, media] of Object.entries(themes)) {
      await page.emulateMedia(media);
      const options = theme === "light" ? {} : { runOnly: ["color-contrast", "link-in-text-block"] };
      const { violations } = await page.evaluate<axe.AxeResults>(`axe.run(${JSON.stringify(options)})`);
      expect(
        violations.flatMap(({ id, nodes }) =>
          nodes.map((node) => `${theme} ${id} ${node.html} ${node.failureSummary}`),
        ),
      ).toEqual([]);
    }
    const clipped = await page.evaluate(() =>
      [...document.querySelectorAll("main *:not(.one-line *, .file-path *)")]
        .filter((element) => element.getBoundingClientRect().right > innerWidth + 1)
        .map((element) => element.outerHTML),
    );
    expect(clipped).toEqual([]);
  },
);

test("HTML, scripts, images and command links in a post are text, and cause no request", async () => {
  const markup = `<script>document.title="ran"</script><img src="/a.png" onerror="document.title='ran'"><iframe src="/b"></iframe>`;
  const text = `${markup}\n\n![pixel](http://localhost/c.png) [run](command:workbench.action.quit) [js](javascript:void(0))`;
  const page = await open(scene({}, [post(1, "builder", text, { kind: "gate", action: "ls\u202e -l" })]));
  const shown = await row(1).innerText();
  expect(shown).toContain(markup);
  expect(shown).toContain("[run](command:workbench.action.quit) [js](javascript:void(0))");
  expect(shown).toContain("ls\\u{202e} -l");
  expect(await page.locator("main :is(script, img, iframe, [href], [src])").count()).toBe(0);
  expect(await row(1).getByRole("link").allInnerTexts()).toEqual(["/a.png", "[image: pixel]"]);
  expect(await page.title()).toBe("AutoDev");
});

test("a gate is found and denied with the keyboard alone, and closes when the run says so", async () => {
  const page = await open(scenes.gated);
  await button("Review gate g5").press("Enter");
  await eventually(focused).toBe("Post 5 from builder, gate g5");
  await page.keyboard.press("ArrowUp");
  await eventually(focused).toBe("Post 4 from reviewer");
  await page.keyboard.press("End");
  await eventually(focused).toBe("Post 5 from builder, gate g5");
  await page.keyboard.press("Tab");
  await page.keyboard.type("no");
  await eventually(() => button("Deny").isEnabled()).toBe(true);
  for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await called("autodev/deny", { id: "g5", digest: "dg5", reason: "no" });
  stage.push({ view: { ...scenes.gated.view, needsYou: [] } });
  await button("Approve").waitFor({ state: "detached" });
});

test("a draft survives a reload, and Enter sends it to the participant that @ completed", async () => {
  const page = await open(scenes.running);
  const box = page.getByRole("textbox", { name: "Message" });
  await box.fill("@re");
  await box.press("Tab");
  await page.keyboard.type("look");
  await page.reload();
  await box.press("Enter");
  await called("autodev/send", { to: "reviewer", text: "look" });
  await eventually(() => box.inputValue()).toBe("");
});

test("a message that is refused stays in the composer, with the cause", async () => {
  const page = await open({
    ...scenes.error,
    answers: { "autodev/send": new Error("no participant is called bob") },
  });
  await page.getByRole("textbox").fill("@bob hello");
  await button("Send").click();
  expect(await page.getByRole("alert").innerText()).toBe("No participant is called bob");
  expect(await page.getByRole("textbox").inputValue()).toBe("@bob hello");
});

test("a start names the plan that was shown", async () => {
  await open(scenes.confirm);
  await stage.page.getByRole("textbox", { name: "Pause at" }).fill("7am ");
  await button("Confirm and start").click();
  await called("autodev/run", {
    goal: scenes.confirm.view.goal,
    worktree: false,
    swarm: false,
    digest: "o1",
    until: "7am",
  });
});

test("the consent screen hides neither the browser, the cost limit nor the suspend", async () => {
  const page = await open(scenes.confirm);
  expect(await page.locator("main").innerText()).toMatch(/uses a browser[^]*spent \$20\.00[^]*is suspended/);
});

test("a start's options are in sight, survive hiding the view, and are not kept for the next run", async () => {
  const page = await open(scenes.confirm);
  const tick = (name: RegExp) => page.getByRole("checkbox", { name });
  const until = page.getByRole("textbox", { name: "Pause at" });
  expect((await until.boundingBox())!.y).toBeLessThan(200);
  await tick(/worktree/).check();
  await until.fill("7am");
  await button("Back").click();
  await tick(/lead/).check();

  await page.reload();
  await button("Continue").click();
  await button("Confirm and start").click();
  const { goal } = scenes.confirm.view;
  await called("autodev/run", { goal, worktree: true, swarm: true, digest: "o1", until: "7am" });
  await eventually(() => page.evaluate("sessionStorage.state")).toBe('{"drafts":{}}');
});

test("a restore names the preview that was shown, and gives the focus back", async () => {
  await open(scenes.restore);
  await button("Restore").click();
  await called("autodev/restore", { seq: 3, digest: "p1" });
  await eventually(focused).toBe("Restore to post 3");
});

test("an editor is asked to open a path or a diff", async () => {
  const page = await open(scenes.running);
  await page.getByRole("link", { name: "src/checkout/payment.ts:88" }).click();
  await button("Open diff of payment.ts src/checkout, modified").click();
  const path = "src/checkout/payment.ts";
  await eventually(() => stage.actions).toEqual([
    { kind: "openFile", root, path, line: 88 },
    { kind: "openDiff", root, run: "r1", seq: 3, credited: true, path },
  ]);
});

test("a browser shows the diff in the page", async () => {
  const page = await open(scenes.running, "browser");
  await button("Open diff of payment.ts src/checkout, modified").click();
  expect(await page.locator("dialog .diff-deleted").innerText()).toContain("gateway.pay(order);");
});

test("the thread follows the newest post unless the reader has scrolled up", async () => {
  const page = await open(longThread(200));
  stage.push({ posts: [post(201, "builder", "A tall post.\n\n".repeat(30))] });
  await row(201).waitFor();
  await eventually(gapBelow).toBeLessThan(2);

  await page.mouse.move(150, 300);
  await page.mouse.wheel(0, -600);
  await button("Jump to newest").waitFor();
  await stage.settle();
  const place = await row(200).boundingBox();
  stage.push({ posts: [post(202, "builder", "Unread.")] });
  await page.getByText("Post 202 from builder").waitFor({ state: "attached" });
  await stage.settle();
  expect(await row(200).boundingBox()).toEqual(place);

  await button("Jump to newest").click();
  await row(202).waitFor();
  await eventually(gapBelow).toBeLessThan(2);
});

test("paging back keeps the reader's place, and a bounded list", async () => {
  const page = await open(longThread(100_000));
  await stage.settle();
  for (let pages = 1; pages <= 5; pages++) {
    const oldest = 100_001 - pages * 100;
    await page.locator(".log-scroller").evaluate((scroller) => (scroller.scrollTop = 0));
    await row(oldest - 1).waitFor({ state: "attached" });
    await stage.settle();
    const [top, edge] = [await row(oldest).boundingBox(), await page.locator(".log-scroller").boundingBox()];
    expect(Math.abs(top!.y - edge!.y)).toBeLessThan(2);
  }
  expect(await page.locator("article").count()).toBeLessThan(30);
  expect((await page.locator(".log-rows").boundingBox())!.height).toBeLessThan(300 * 110);
  await button("Jump to newest").click();
  await row(100_000).waitFor();
});
