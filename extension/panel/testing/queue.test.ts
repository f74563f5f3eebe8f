// A project with several runs.
import { expect, test } from "vitest";
import { button, called, eventually, open, stage } from "./harness";
import { idOf, pullURL, queue, runs } from "./queue";
import { proposal, root, scenes } from "./scenes";

const row = (goal: string) => stage.page.getByRole("listitem", { name: goal });
const press = (goal: string, name: string) => row(goal).getByRole("button", { name }).first().click();
const back = () => stage.page.getByRole("button", { name: "All runs" }).click();

test("an option under Needs you answers its own run's question", async () => {
  const [first, ...rest] = runs;
  const question = {
    id: "q1",
    kind: "question" as const,
    from: "builder",
    text: "Which?",
    digest: "d",
    options: ["Tabs"],
  };
  await open({ ...queue, runs: [{ ...first!, view: { ...first!.view, needsYou: [question] } }, ...rest] });
  await button("Tabs").click();
  await called("autodev/answer", { run: idOf("gate"), id: "q1", digest: "d", text: "Tabs" });
});

test("a row opens its run, whose requests, links and drafts are that run's alone", async () => {
  const page = await open(queue);
  await page.getByRole("region", { name: "Needs you" }).getByText("npm publish").click();
  const run = idOf("gate");
  await called("autodev/subscribe", { id: "panel", run, stay: true });
  await page.getByRole("link", { name: "src/retry.ts" }).first().click();
  await button("Approve").click();
  await called("autodev/approve", { run, id: "g1", digest: "d", reason: "", forRun: false });
  expect(stage.actions).toEqual([
    { kind: "showPage", root, page: `run/${run}` },
    { kind: "openFile", root: "/runs/gate/tree", path: "src/retry.ts" },
  ]);
  const message = page.getByRole("textbox", { name: "Message" });
  await message.fill("For the release.");

  await back();
  await press("<b>flaky</b>", "Running");
  expect(await message.inputValue()).toBe("");
  expect(await page.getByRole("navigation").innerText()).toMatch(/All runs\s+1/);
  // The last run's subscription may still have an update on its way.
  stage.push({ run, view: runs[0]!.view });
  await message.fill("Use a fixed clock.");
  await message.press("Enter");
  await called("autodev/send", { run: idOf("work"), text: "Use a fixed clock." });
  expect(await page.locator("h1").innerText()).toBe("Running");

  await back();
  await press("Port the tests", "Stopped");
  await page.getByText("Half are ported.").waitFor();
  await page.getByText("can only be read").waitFor();
  expect([await message.count(), await button("Start").count()]).toEqual([0, 0]);
});

test("the list adds a goal once the user agrees, drops a run, and leads to a pull request and the report", async () => {
  const plan = { digest: "d2", goals: [{ text: "The issue as fetched." }], proposal, asks: true };
  const answers = {
    "autodev/addPreview": plan,
    "autodev/add": { ids: [idOf("next")] },
    "autodev/reportAll": { markdown: "## Ready to merge" },
  };
  const page = await open({ ...queue, answers, press: "Add a goal…" });
  const goal = page.getByRole("textbox", { name: "Goal" });
  await goal.fill("#13");
  await page.getByRole("checkbox", { name: "pull request" }).check();
  await page.getByRole("combobox").selectOption(idOf("pull"));
  await goal.press("Enter");
  await page.getByRole("dialog").getByText("The issue as fetched.").waitFor();
  await button("Cancel").click();
  await page.getByRole("dialog", { includeHidden: true }).waitFor({ state: "detached" });
  expect(stage.calls.map(({ method }) => method)).not.toContain("autodev/add");
  await button("Continue").click();
  await button("Add").click();
  await called("autodev/add", { goal: "#13", pr: true, after: idOf("pull"), digest: "d2" });
  await page.getByText(`Queued as ${idOf("next")}`).waitFor();
  await button("Close").click();
  expect(await goal.inputValue()).toBe("");

  await press("Document the --json flag", "Drop");
  await called("autodev/drop", { run: idOf("wait") });
  await press("flaky", "Drop");
  await row("flaky").getByRole("alert").getByRole("button", { name: "Drop" }).click();
  await called("autodev/drop", { run: idOf("work") });
  expect(stage.calls.filter(({ method }) => method === "autodev/drop")).toHaveLength(2);

  await row("coupon").getByText("pull request #41 green").waitFor();
  await press("coupon", "Open the pull request");
  await eventually(() => stage.actions).toContainEqual({ kind: "openLink", url: pullURL });
  await button("Report").click();
  await page.getByRole("dialog").getByText("Ready to merge").waitFor();
});

test("a drop names the branches that it kept", async () => {
  const branch = "autodev/kept/first/one/1";
  const dropped = { stopped: false, ended: [], withdrawals: [{ run: "first", kept: [branch] }] };
  const page = await open({ ...queue, answers: { "autodev/drop": dropped } });
  await press("Document the --json flag", "Drop");
  await page.getByRole("dialog", { name: "Drop" }).getByRole("status").getByText(branch).waitFor();
});

test("a run that is being read stays when others are added, and the address keeps the page", async () => {
  const page = await open(scenes.running, "browser");
  await button("Add another goal, or read past runs").waitFor();
  stage.list([{ view: scenes.running.view, row: { current: true } }, ...runs]);
  await back();
  await eventually(() => page.title()).toMatch(/^\(1\) 1 waiting for you/);
  await press("Release the retry fix", "Gated");
  await page.reload();
  await page.getByRole("heading", { name: "Gated" }).waitFor();
  await page.goBack();
  await page.getByRole("heading", { name: "Runs", exact: true }).waitFor();
});
