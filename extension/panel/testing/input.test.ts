// No click or text is lost, doubled, or taken for something that the user has not read.
import { expect, test } from "vitest";
import { Failure } from "../state/problem";
import { button, called, eventually, open, stage } from "./harness";
import { ago, post, scene, scenes } from "./scenes";
import { never } from "./stage";
import { swarm } from "./swarm";

const sent = (method: string) => stage.calls.filter((call) => call.method === `autodev/${method}`);

function gated(seq: number, action: string, rest: object = {}) {
  const need = {
    id: `g${seq}`,
    kind: "gate",
    from: "builder",
    text: "Ready.",
    action,
    seq,
    ...rest,
  } as const;
  return scene({ status: "gated", seq, needsYou: [need] }, [
    post(seq, "builder", "Ready.", { kind: "gate", action }),
  ]);
}

test("the next gate's Approve waits to be read, and blank lines hide no part of its action", async () => {
  const files = [{ path: "cart.py", kind: "added" }];
  const pushes = [
    {
      remote: "origin",
      commitCount: 1,
      commits: [{ hash: "4f2a9c1e", subject: "Add the cart" }],
      fileCount: 1,
      files,
    },
  ];
  const page = await open(gated(1, "git push", { pushes }));
  expect(await page.getByRole("group", { name: "Gate g1" }).innerText()).toMatch(
    /1 commit to origin[^]*Add the cart[^]*cart\.py/,
  );
  await button("Approve").click();
  await called("autodev/approve", { id: "g1", reason: "", forRun: false });

  // It is pressed as soon as it is drawn, however slow the machine is.
  await page.evaluate(() =>
    new MutationObserver((_, observer) => {
      const approve = document.querySelector<HTMLElement>('[aria-label="Gate g2"] .primary');
      approve?.click();
      if (approve) observer.disconnect();
    }).observe(document.body, { subtree: true, childList: true }),
  );
  const { view, posts } = gated(2, `git push --force${"\n".repeat(80)}git status`);
  stage.push({ view, posts });
  const card = page.getByRole("group", { name: "Gate g2" });
  const approve = card.getByRole("button", { name: "Approve" });
  await eventually(() => approve.isEnabled()).toBe(true);
  expect(sent("approve")).toHaveLength(1);
  const warning = await card.getByText(/81 lines.*git push --force ⏎ git status/).boundingBox();
  expect((await approve.boundingBox())!.y - warning!.y).toBeLessThan(200);
  await approve.click();
  await called("autodev/approve", { id: "g2", reason: "", forRun: false });
});

test("a double click on Pause does not resume", async () => {
  const page = await open(scenes.running);
  await button("Pause").click();
  stage.push({ view: { ...scenes.running.view, halting: "paused" } });
  await eventually(() => button("Resume").isEnabled()).toBe(true);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button("Stop").click();
  await called("autodev/stop", {});
  expect(sent("resume")).toEqual([]);
});

test("a message is offered again only if it was refused, even if the page closes on its way", async () => {
  const answers: Record<string, unknown> = {};
  const page = await open({ ...scenes.error, answers });
  const box = page.getByRole("textbox", { name: "Message" });
  for (const [answer, left] of [
    [new Error("refused"), "Hello."],
    [new Failure("the run did not start", { kind: "other", receipt: {} as never }), ""],
    [never, ""],
  ] as const) {
    answers["autodev/send"] = answer;
    await box.fill("Hello.");
    await box.press("Enter");
    if (answer !== never) await page.getByRole("alert").waitFor();
    await page.reload();
    expect(await box.inputValue()).toBe(left);
  }
});

test("a message is shown as queued, not read yet or read, and can be sent now", async () => {
  const { view } = scenes.running;
  const posts = [post(1, "user", "Use pnpm."), post(2, "user", "And keep the lock file.")];
  const page = await open(scene({ ...view, seq: 2, unread: [2] }, posts));
  const queued = page.getByRole("group", { name: "Queued message" });
  expect(await queued.innerText()).toContain("builder reads it at its next tool call.");
  expect(await page.locator(".read-mark").allInnerTexts()).toEqual(["read", "not read yet"]);
  await button("Send now").click();
  await called("autodev/sendNow", { id: "m1" });

  await page.getByRole("textbox", { name: "Message" }).fill("Wrong database!");
  await page.getByRole("button", { name: /^Send now: / }).click();
  await called("autodev/send", { text: "Wrong database!", now: true });
});

test("a message that is sent from another tab turns to the thread, which says what became of it", async () => {
  const page = await open({ ...swarm, press: "Lanes" });
  await page.getByRole("textbox", { name: "Message" }).fill("Keep the old API.");
  await button("Send").click();
  await page.getByRole("tab", { name: "Thread", selected: true }).waitFor();
});

test("a path in a lane's question or gate opens the lane's copy, or none", async () => {
  const { view } = swarm;
  const worktree = { path: "/runs/alerts", branch: "alerts" };
  const gate = { ...view.needsYou[0]!, text: "See `gate.py`.", worktree };
  const question = { ...gate, id: "e2", kind: "question" as const, text: "See `ask.py`." };
  const remote = { ...question, id: "e3", text: "See `far.py`.", worktree: { ...worktree, elsewhere: true } };
  const page = await open({ ...swarm, view: { ...view, needsYou: [gate, question, remote] } });
  expect(await page.locator(".needs").getByRole("link").allInnerTexts()).toEqual(["ask.py"]);
  await page.getByRole("link", { name: "ask.py" }).click();
  await button("Review gate e1").click();
  await page.getByRole("link", { name: "gate.py" }).click();
  await eventually(() => stage.actions).toEqual(
    ["ask.py", "gate.py"].map((path) => ({ kind: "openFile", root: worktree.path, path })),
  );
});

test("a notice is dismissed, a time to pause withdrawn, and the demo is labelled and left", async () => {
  const view = { ...scenes.awaiting.view, deadline: ago(-3600) };
  const page = await open({ ...scenes.awaiting, view }, "browser");
  await button("Dismiss").click();
  await called("autodev/dismiss", { id: "n5" });
  await button("Withdraw").click();
  await called("autodev/pauseAt", { until: "never" });

  expect(await button("New run").count()).toBe(1);
  stage.push({ view: { ...view, demo: true } });
  await page.getByRole("note").getByText("its agents are scripted").waitFor();
  expect(await button("New run").count()).toBe(0);
  stage.calls.length = 0;
  await button("End the demo").click();
  await eventually(() => stage.calls.map(({ method }) => method.slice(8))).toEqual([
    "endDemo",
    "info",
    "subscribeRuns",
    "subscribe",
  ]);
  await page.getByRole("note").waitFor({ state: "detached" });
});
