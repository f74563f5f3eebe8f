// The Review view in Chromium, against a scripted sidecar.
import { expect, test } from "vitest";
import type { FileDiff } from "../../../shared/protocol/protocol";
import { button, called, eventually, focused, open, stage } from "./harness";
import { scenes } from "./scenes";

const { completed } = scenes;
const openTab = () => stage.page.getByRole("tab", { selected: true }).textContent();
const focusedText = () => stage.page.evaluate(() => document.activeElement?.textContent);
const type = async (...keys: string[]) => {
  for (const key of keys) await stage.page.keyboard.press(key);
};

test("the page turns to the review as a run completes, with its proofs, screenshots and report", async () => {
  const png =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
  const report = { ...completed.report, screenshots: ["/runs/shop/7-1.png"] };
  const answers = { "autodev/screenshot": { data: png } };
  const page = await open({ ...completed, report, answers }, "browser");
  stage.push({ reset: true, ...scenes.running, view: { ...scenes.running.view, run: "r2" } });
  await eventually(openTab).toBe("Thread");
  stage.push({ view: { ...completed.view, run: "r2" } });
  await button("Restore to the start…").waitFor();
  expect(await page.locator(".outcome").innerText()).toMatch(
    /poll\.test\.ts was deleted\. The audit says: The goal replaces[^]*refunds are not retried[^]*3 files changed/i,
  );
  await page.getByText("Binary, from 0 to 2048 bytes").waitFor();

  await page.getByText("A timeout charges the card once").click();
  expect(await page.locator(".evidence[open]").innerText()).toMatch(/sh proof\/c1\.sh[^]*got 2[^]*passed/);
  const red = (canvas: HTMLCanvasElement) => canvas.getContext("2d")?.getImageData(0, 0, 1, 1).data[0];
  expect(await button("Screenshot 1").locator("canvas").evaluate(red)).toBe(255);
  await button("Report").click();
  await page.getByRole("dialog").getByText("<b>None").waitFor();
});

test("a past run takes no comment, and offers no restore", async () => {
  const page = await open({ ...completed, view: { ...completed.view, archived: true }, press: "Review" });
  await page.locator(".review-line").first().waitFor({ state: "attached" });
  expect(await page.locator(".review-line[role]").count()).toBe(0);
  await page.getByRole("tab", { name: "Thread" }).click();
  await page.getByText("Credited").first().waitFor();
  expect(await page.getByRole("button", { name: /Restore/ }).count()).toBe(0);
});

test("comments are written by keyboard, survive a reload and a refusal, and go as one message", async () => {
  const answers: Record<string, unknown> = { "autodev/send": new Error("the disk is full") };
  const page = await open({ ...completed, answers });
  await page.locator(".review-line").first().waitFor({ state: "attached" });
  await button("Fold all files").focus();
  await type("Tab", "PageDown", "ArrowDown", "ArrowDown", "Enter");
  await eventually(focused).toBe("Comment on src/checkout/payment.ts, deleted line 87");
  await page.keyboard.type("Why?");
  await type("Enter", "ArrowDown", "Enter", "Escape", "End", "Enter");
  await page.keyboard.type("Do it.");

  await page.reload();
  await button("Send 2 comments to the team").click();
  await page.getByText("The disk is full").waitFor();
  delete answers["autodev/send"];
  stage.calls.length = 0;
  await button("Fold all files").click();
  await page.getByRole("textbox", { name: /payment\.ts, deleted line 87$/ }).press("Control+Enter");
  const comments = [
    {
      path: "src/checkout/payment.ts",
      line: 87,
      deleted: true,
      code: "  return gateway.pay(order);",
      text: "Why?",
    },
    {
      path: "src/checkout/retry.test.ts",
      line: 1,
      deleted: false,
      code: 'test.todo("retries");',
      text: "Do it.",
    },
  ];
  await called("autodev/send", { text: "", comments });
  await eventually(openTab).toBe("Thread");
  await page.reload();
  await button("Report").waitFor();
  expect(await page.getByRole("button", { name: /^Send \d/ }).count()).toBe(0);
});

test("of 1,000 files and one of 10,000 lines, only what is in view is drawn, and the large one is read on request", async () => {
  const file = (path: string, added: number): FileDiff => {
    const lines = Array.from({ length: added }, (_, i) => `+line ${i + 1} of ${path}\n`);
    return { path, kind: "added", added, patch: `@@ -0,0 +1,${added} @@\n${lines.join("")}` };
  };
  const changes = [...Array.from({ length: 1000 }, (_, i) => file(`f${i}`, 10)), file("large", 10_000)];
  const page = await open({ ...completed, report: { changes } });
  await page.getByText("line 1 of f0").click();
  await type("Escape", "End");
  await eventually(focusedText).toMatch(/^large/);
  await type("Enter");
  await page.getByText("line 1 of large").waitFor();
  await type("End");
  await eventually(focusedText).toMatch(/line 10000 of large$/);
  await eventually(() => page.locator(".review-above").innerText()).toBe("large");
  expect(await page.locator(".log-row").count()).toBeLessThan(80);
  const asked = stage.calls.filter(({ method }) => method === "autodev/teamDiff");
  expect(asked.map(({ params }) => (params as { paths: string[] }).paths.length)).toEqual([1000, 1]);
});
