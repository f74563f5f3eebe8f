// Pairing a phone: the terms, then the code, until the phone has answered.
import { expect, test } from "vitest";
import { button, called, eventually, open, stage } from "./harness";
import { scenes } from "./scenes";
import { never } from "./stage";

test("pairing sends what was typed, shows the code and waits for the phone", async () => {
  const server = "https://ntfy.example";
  const offer = { server, topic: "a-topic", link: "ntfy://ntfy.example/a-topic" };
  const page = await open({
    ...scenes.running,
    answers: { "autodev/pairPhone": offer, "autodev/awaitPhone": never },
  });
  await button("Pair or unpair a phone…").click();
  expect(await page.getByRole("checkbox", { name: /approve gates/ }).isChecked()).toBe(false);
  await page.getByLabel("Server", { exact: true }).fill(server);
  await button("Show the code").click();
  await called("autodev/pairPhone", { server });
  await page.getByRole("img", { name: "QR code" }).waitFor();
  await called("autodev/awaitPhone", {});
  await button("Cancel").click();
  await eventually(() => stage.cancelled).toEqual(["autodev/awaitPhone"]);
});
