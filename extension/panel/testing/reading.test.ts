// What the panel shows is up to date, and all of it can be read.
import { expect, test } from "vitest";
import { button, called, eventually, open, row, stage } from "./harness";
import { ago, post, scene, scenes } from "./scenes";
import { never } from "./stage";

const alerts = () => stage.page.getByRole("alert").allInnerTexts();

test("the welcome page drops a fault that is mended, and the review follows goal.md", async () => {
  const healthy = scenes.welcome.answers?.["autodev/doctor"] as object;
  const faulty = (problem: string) => ({ ...healthy, ok: false, problems: [problem] });
  const answers: Record<string, unknown> = { ...scenes.welcome.answers, "autodev/doctor": faulty("A typo.") };
  const page = await open({ ...scenes.welcome, answers });
  const edited = (draft: string) => stage.push({ view: { ...scenes.welcome.view, draft } });
  expect(await alerts()).toEqual(["A typo."]);
  answers["autodev/doctor"] = faulty("A lock.");
  edited("mended");
  await eventually(alerts).toEqual(["A lock."]);
  answers["autodev/doctor"] = healthy;
  await eventually(() => page.evaluate(() => dispatchEvent(new Event("focus"))).then(alerts)).toEqual([]);

  await page.getByRole("textbox", { name: "Goal" }).fill("Typed.");
  await button("Continue").click();
  await called("autodev/prepare", { goal: "Typed.", worktree: false, swarm: false });
  answers["autodev/goal"] = { text: "Edited in the file." };
  edited("again");
  await called("autodev/prepare", { goal: "Edited in the file.", worktree: false, swarm: false });
  await page.reload();
  await eventually(() => page.getByRole("textbox", { name: "Goal" }).inputValue()).toBe(
    "Edited in the file.",
  );
});

test("the header drops the error of a start once the run goes on", async () => {
  await open({ ...scenes.error, answers: { "autodev/start": new Error("Logged out.") }, press: "Start" });
  await eventually(alerts).toEqual(["Logged out."]);
  stage.push({ view: scenes.running.view });
  await eventually(alerts).toEqual([]);
});

test("the tab names the state and the project, and an outage leaves no error behind", async () => {
  const page = await open(
    { ...scenes.paused, answers: { "autodev/start": never }, press: "Start" },
    "browser",
  );
  await eventually(() => page.title()).toBe("(1) Paused · shop · AutoDev");
  await called("autodev/start", {});
  await stage.hangUp();
  await page.waitForFunction(() => document.title === "Disconnected · shop · AutoDev");
  await eventually(alerts).toEqual([]);
  await eventually(() => page.title()).toBe("(1) Paused · shop · AutoDev");
});

test("the goal, a notice, the user's text, a table, a date and a diff's note can all be read", async () => {
  const goal = `${"Make checkout survive a timeout. ".repeat(4)}\nEnd with tests.`;
  const notice = `${"The staging login has expired. ".repeat(12)}Use the second account.`;
  const typed = "Keep __init__.py, *args and 2*3\n# as they are";
  const table =
    "| function | behaviour | verdict |\n|-|-|-|\n| `calculate_order_total` | unchanged | accepted |";
  const need = {
    id: "n1",
    kind: "notice",
    from: "builder",
    seq: 1,
    text: `${notice.slice(0, 299)}…`,
  } as const;
  const change = { path: "run.sh", kind: "modified" } as const;
  const posts = [
    post(1, "system", notice, { ts: ago(2 * 86_400) }),
    post(2, "user", typed, { ts: ago(0) }),
    post(3, "builder", table, { kind: "work_done", credit: "files", changes: [change], changed: 1 }),
  ];
  const answers = {
    "autodev/goal": { text: "Not confirmed yet.", confirmed: goal },
    "autodev/diff": { files: [{ ...change, note: "Was a plain file, is now executable" }] },
  };
  const page = await open(
    scene({ goal: `${goal.slice(0, 89)}…`, needsYou: [need] }, posts, { answers }),
    "browser",
  );

  expect(await row(2).innerText()).toContain(typed);
  const lineCounts = await row(3)
    .locator("td")
    .evaluateAll((cells) =>
      cells.map((cell) => {
        const range = document.createRange();
        range.selectNodeContents(cell.querySelector("code") ?? cell);
        return range.getClientRects().length;
      }),
    );
  expect(lineCounts).toEqual([1, 1, 1]);

  await button("Read all of it").click();
  await eventually(() => page.evaluate(() => document.activeElement?.textContent)).toContain(
    "second account",
  );
  expect(await row(1).locator("time").innerText()).toMatch(/^\w+, \w+ \d+ \d\d:\d\d$/);
  await page.locator(".whole-goal summary").click();
  await page.getByText("End with tests.").waitFor();

  await page.getByRole("button", { name: /^Open diff of run\.sh/ }).click();
  await page.getByRole("dialog").getByText("is now executable").waitFor();
});
