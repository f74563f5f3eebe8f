// What the header, Needs you and the dialogs ask of the sidecar.
import { expect, test } from "vitest";
import { button, called, eventually, open, row, stage } from "./harness";
import { ago, post, proposal, root, scenes } from "./scenes";
import { swarm } from "./swarm";

const header = () => stage.page.getByRole("region", { name: "Run" });
const offered = () =>
  header()
    .locator(".header-top button")
    .evaluateAll((all) => all.map((each) => each.ariaLabel));
const dialog = () => stage.page.getByRole("dialog");

test("the header offers only the controls that apply, and each calls its method", async () => {
  await open(scenes.running);
  const { view } = scenes.running;
  for (const [change, controls, pressed] of [
    [{}, ["Pause", "Stop"], "Pause"],
    [{ halting: "paused" }, ["Resume", "Stop"], "Resume"],
    [{}, ["Pause", "Stop"], "Stop"],
    [{ status: "idle", alive: false, speaking: undefined }, ["Start", "New run"], "Start"],
  ] as const) {
    stage.push({ view: { ...view, ...change } });
    await eventually(offered).toEqual([
      "Add another goal, or read past runs",
      ...controls,
      "Pair or unpair a phone…",
    ]);
    await button(pressed).click();
    await called(`autodev/${pressed.toLowerCase()}`, {});
  }
});

test("a run that waits for an account can have it tried again now", async () => {
  await open(scenes.limited);
  await button("Try accounts again now").click();
  await called("autodev/retry", {});
});

test("a reason that ends in a command does not run on into the next sentence", async () => {
  await open(scenes.gated);
  expect(await header().innerText(), "Needs you has the gate").toMatch(
    /tests\n+Approve or deny it to go on\.$/,
  );
  stage.push({ view: { ...scenes.error.view, reason: "It could not run git status" } });
  await eventually(() => header().innerText()).toMatch(/git status\n+Start goes on from here\.$/);
});

test("the header says what a start or a pause waits for, and a check shows how long it has run", async () => {
  const page = await open(scenes.running);
  const { view } = scenes.running;
  stage.push({ view: { ...view, halting: "paused" } });
  await eventually(() => header().innerText()).toMatch(
    /speaking for .*\n+It pauses once no turn is under way/,
  );
  stage.push({ view: { ...view, speaking: undefined, spend: { ...view.spend, turns: 0 } } });
  await header().getByText("Getting ready for the first turn.").waitFor();
  stage.push({ events: [{ seq: 99, type: "check.start", ts: ago(3 * 3600), text: "npm test" }] });
  await page
    .getByRole("group", { name: "Live turn" })
    .getByText(/^3h\d\dm$/)
    .waitFor();
});

test("a dialog that could not load asks again, once its cause is mended", async () => {
  const answers = { "autodev/proposal": new Error(".autodev/config.json:4: unknown key") as unknown };
  await open({ ...scenes.paused, answers, press: "Review changes" });
  await dialog().getByRole("alert").waitFor();
  answers["autodev/proposal"] = { ...proposal, digest: "d3" };
  await button("Try again").click();
  await button("Confirm").click();
  await called("autodev/confirm", { digest: "d3" });
});

test("a question is answered, and a notice held and released, each by its id", async () => {
  const page = await open(scenes.awaiting);
  const question = page.getByRole("listitem", { name: "Question q6" });
  const answer = question.getByRole("button", { name: "Answer" });
  expect(await answer.isDisabled(), "with no text").toBe(true);
  await question.getByRole("textbox").fill("Yes.");
  await answer.click();
  await called("autodev/answer", { id: "q6", text: "Yes." });
  await eventually(() => question.getByRole("textbox").inputValue()).toBe("");

  await button("Hold").click();
  await called("autodev/hold", { id: "n5" });
  const { view } = scenes.awaiting;
  stage.push({ view: { ...view, needsYou: [{ ...view.needsYou[1]!, pinned: true, answered: true }] } });
  await page.getByText("until you release them").waitFor();
  expect(await page.locator(".needs li button").allInnerTexts()).toEqual(["Release"]);
  await button("Release").click();
  await called("autodev/release", { id: "n5" });
});

test("an option answers the question that offered it, and not one that has just taken its place", async () => {
  const { view } = scenes.awaiting;
  const asking = (digest: string, ...options: string[]) => ({
    ...view,
    needsYou: [{ ...view.needsYou[0]!, digest, options }],
  });
  await open({ ...scenes.awaiting, view: asking("d1", "Tabs", "<b>Spaces</b>") });
  await button("<b>Spaces</b>").click();
  await called("autodev/answer", { id: "q6", digest: "d1", text: "<b>Spaces</b>" });
  stage.push({ view: asking("d2", "Drop the table") });
  expect(await button("Drop the table").getAttribute("aria-disabled")).toBe("true");
});

test("changes are confirmed by the digest that was shown, and shown again if they have changed since", async () => {
  const edited = (digest: string, after: string) => ({
    ...proposal,
    digest,
    first: false,
    edits: [{ path: ".autodev/goal.md", kind: "modified", before: "Old.\n", after }],
  });
  const answers = {
    "autodev/proposal": edited("d1", "New.\n"),
    "autodev/confirm": new Error("it changed") as unknown,
  };
  await open({ ...scenes.paused, answers, press: "Review changes" });
  expect(await dialog().innerText()).toMatch(/Old\.[^]*New\.[^]*@api, in the pool: codex.*paid per use/);
  answers["autodev/proposal"] = edited("d2", "Newer.\n");
  await button("Confirm").click();
  await called("autodev/confirm", { digest: "d1" });
  await dialog().getByText("Newer.").waitFor();
  answers["autodev/confirm"] = {};
  await button("Confirm").click();
  await called("autodev/confirm", { digest: "d2" });
  await dialog().waitFor({ state: "detached" });
});

test("a merge that conflicts shows its own error, though its preview then fails too", async () => {
  const answers = {
    "autodev/mergePreview": proposal.baseline as unknown,
    "autodev/merge": new Error("the team's work conflicts with your commits in cart.ts"),
  };
  await open({ ...scenes.completed, answers, press: "Merge…" });
  await button("Merge").waitFor();
  answers["autodev/mergePreview"] = new Error("in the middle of a merge");
  await button("Merge").click();
  await button("Try again").waitFor();
  expect(await dialog().innerText()).toMatch(/conflicts with your commits in cart\.ts/);
});

test("a completed run makes the branch that its preview showed", async () => {
  const branch = { name: "fix-it", commit: "c1", commitCount: 1, mixed: ["draft.txt"] };
  const answers = { "autodev/branchPreview": branch, "autodev/branch": branch };
  await open({ ...scenes.completed, answers, press: "Branch…" });
  await dialog().getByText("draft.txt").waitFor();
  expect(await dialog().getByRole("textbox", { name: "Name" }).inputValue()).toBe("fix-it");
  await dialog().getByRole("textbox").fill("mine");
  await button("Make the branch").click();
  await called("autodev/branch", { name: "mine", digest: "c1" });
  await dialog().getByText("git push -u origin fix-it").waitFor();
});

test("a merge previews, asks and says what it did; a new run says that the memory goes too", async () => {
  const answers = {
    "autodev/mergePreview": proposal.baseline,
    "autodev/merge": { branch: "autodev/a", into: "main", commit: "c1" },
  };
  await open({ ...scenes.completed, answers, press: "Merge…" });
  expect(await dialog().innerText()).toMatch(/stay uncommitted[^]*payment\.ts/);
  expect(stage.calls.map(({ method }) => method)).not.toContain("autodev/merge");
  await button("Merge").click();
  await dialog().getByText("Merged autodev/a into main.").waitFor();
  await button("Close").click();

  await button("New run").click();
  await dialog()
    .getByText(/goal, memory and unread messages are archived/)
    .waitFor();
  await button("Archive").click();
  await called("autodev/newRun", {});
});

test("a failed check shows its output, and opens its log", async () => {
  await open(scenes.checks);
  expect(await dialog().innerText()).toMatch(/lint passed[^]*tests failed · 1m15s[^]*expected 1 charge/);
  await button("Open log of tests").click();
  await eventually(() => stage.actions).toEqual([
    { kind: "openFile", root, path: "/runs/shop/checks/tests.log" },
  ]);
});

test("a lane's gate is answered by its escalation's id, from Needs you or on the lane's thread", async () => {
  const page = await open(swarm);
  await button("Review gate e1").click();
  await dialog().getByText("terraform apply").waitFor();
  await button("Deny").click();
  await called("autodev/deny", { id: "e1", reason: "" });
  await button("Close").click();

  await page.getByRole("button", { name: /^alerts parked/ }).click();
  await called("autodev/subscribe", { id: "panel/alerts", lane: "alerts", run: undefined });
  await button("Approve").click();
  await called("autodev/approve", { id: "e1", reason: "", forRun: false });
  await button("Back to all lanes").click();
  await called("autodev/unsubscribe", { id: "panel/alerts", run: undefined });
  await eventually(() => page.evaluate(() => document.activeElement?.id)).toBe("lane-alerts");
});

test("a lane with no posts says that it is being set up, or why it is blocked", async () => {
  const view = { ...swarm.view, seq: 0 };
  const page = await open({ ...swarm, view, posts: [], lanePosts: [] });
  await page.getByRole("button", { name: /^gateway running/ }).click();
  await page.getByText("Setting up its worktree…").waitFor();

  const detail = "C5 laneSetup exited with code 1. The user can mend it in .autodev/config.json";
  const lanes = view.swarm!.lanes.map((lane) => ({ ...lane, state: "blocked" as const, detail }));
  stage.push({ view: { ...view, swarm: { ...view.swarm!, lanes } } });
  await page.getByText("It could not begin.").waitFor();
  const lines = await page.getByText(detail).evaluate((text) => text.getClientRects().length);
  expect(lines, "it wraps, and is not cut").toBeGreaterThan(1);
});

test("the lead is handed over to whom the user picks", async () => {
  await open(swarm);
  await button("Change the lead").click();
  await button("Hand over to builder").click();
  await called("autodev/handover", { name: "builder" });
  await dialog().waitFor({ state: "detached" });
});

test("the proposal follows edits to .autodev/, and a fault in one leads to its line", async () => {
  const answers = { ...scenes.confirm.answers };
  const page = await open({ ...scenes.confirm, answers });
  const { view } = scenes.confirm;
  answers["autodev/prepare"] = new Error(".autodev/config.json:3: unknown key");
  stage.push({ view: { ...view, draft: "broken" } });
  await page.getByRole("alert").getByRole("link").click();
  await eventually(() => stage.actions).toEqual([
    { kind: "openFile", root, path: ".autodev/config.json", line: 3 },
  ]);
  answers["autodev/prepare"] = { kind: "confirm", digest: "o2", proposal };
  stage.push({ view: { ...view, draft: "mended" } });
  await button("Confirm and start").click();
  await called("autodev/run", { goal: view.goal, worktree: false, swarm: false, digest: "o2", until: "" });
});

test("a long log is folded, and any post that changed files can list them", async () => {
  const page = await open(scenes.running);
  const log = Array.from({ length: 30 }, (_, i) => `    line ${i}.`).join("\n");
  stage.push({ posts: [post(5, "builder", log, { kind: "done", checkpoint: true })] });
  await button("Changed files").click();
  await called("autodev/diff", { seq: 5, credited: false });
  await row(5).getByText("payment.ts").waitFor();
  expect(await row(5).locator("pre").innerText()).toMatch(/line 2\.\s+Show 24 more lines\s+line 27\./);
  await button("Show 24 more lines").click();
  await page.locator("pre", { hasText: "line 15." }).waitFor();
});
