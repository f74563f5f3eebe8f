// Pairing a phone: the terms, then the code, until the phone has answered.
import { expect, test } from "vitest";
import { button, called, eventually, open, stage } from "./harness";
import { scenes } from "./scenes";
import { never } from "./stage";

const server = "https://ntfy.example";
const offer = { server, topic: "a-topic", link: "ntfy://ntfy.example/a-topic" };
const answers = { "autodev/pairPhone": offer, "autodev/awaitPhone": never };

test("pairing sends what was typed, shows the code and waits for the phone", async () => {
  const page = await open({ ...scenes.running, answers });
  await button("Pair or unpair a phone…").click();
  expect(await page.getByRole("checkbox", { name: /approve gates/ }).isChecked()).toBe(false);
  await page.getByLabel("Server", { exact: true }).fill(server);
  await button("Show the code").click();
  await called("autodev/pairPhone", { server, run: undefined });
  await page.getByRole("img", { name: "QR code" }).waitFor();
  await called("autodev/awaitPhone", { run: undefined });
  await button("Cancel").click();
  await eventually(() => stage.cancelled).toEqual(["autodev/awaitPhone"]);
});

test("the code stays through a new run, and the palette opens no second dialog over it", async () => {
  const page = await open({ ...scenes.running, answers });
  await button("Pair or unpair a phone…").click();
  await button("Show the code").click();
  await called("autodev/awaitPhone", { run: undefined });
  await page.evaluate(() => postMessage({ type: "showPhone" }));
  stage.push({ first: true, view: { ...scenes.running.view, run: "next", goal: "The next goal." } });
  await page.getByText("The next goal.").first().waitFor();
  await stage.settle();
  expect(await page.locator("dialog h2").allInnerTexts()).toEqual(["Subscribe, and answer the test"]);
  expect(stage.cancelled).toEqual([]);
});

test("a short window shows why the server was refused, though the user had scrolled to its field", async () => {
  const refusal = new Error("check the server's address");
  const page = await open({ ...scenes.running, answers: { "autodev/pairPhone": refusal } });
  await page.setViewportSize({ width: 320, height: 400 });
  await button("Pair or unpair a phone…").click();
  await page.getByRole("checkbox", { name: /approve gates/ }).check();
  await button("Show the code").click();
  await page.getByRole("alert").waitFor();
  expect(await page.locator(".dialog-body").evaluate((body) => body.scrollTop)).toBe(0);
});
