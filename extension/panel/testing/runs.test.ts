// Ids begin again with each run, so nothing that was opened for one run may act on the next.
import { expect, test } from "vitest";
import { button, called, open, stage } from "./harness";
import { post, scene, scenes } from "./scenes";

/** With `onThread` false, it is a swarm's gate, which is answered in a dialog. */
function gated(run: string, action: string, onThread: boolean) {
  const need = {
    id: "g1",
    kind: "gate",
    from: "builder",
    text: "Ready.",
    action,
    digest: `${run} ${action}`,
  } as const;
  const needsYou = [{ ...need, seq: onThread ? 1 : undefined }];
  return scene(
    { run, status: "gated", needsYou },
    onThread ? [post(1, "builder", "Ready.", { kind: "gate", action })] : [],
  );
}

const [publish, push] = ["npm publish", "git push --force origin main"];

test("a gate's card carries nothing over to the next run's gate of the same id", async () => {
  const page = await open(gated("r1", publish, true), "browser");
  await page.getByRole("textbox", { name: "Reason" }).fill("Ship it.");
  await page.getByRole("checkbox").check();
  const oldButton = await button("Approve").elementHandle();

  stage.push({ reset: true, ...gated("r2", push, true) });
  await page.getByRole("group", { name: "Gate g1" }).getByText(push).waitFor();
  expect(await oldButton?.evaluate((element) => element.isConnected)).toBe(false);
  await button("Approve").click();
  await called("autodev/approve", { run: "r2", id: "g1", digest: `r2 ${push}`, reason: "", forRun: false });
});

test("a grant's card says what it opens, and offers to keep it", async () => {
  const page = await open(gated("r1", "allow socket /run/docker.sock", true), "browser");
  await page.getByText("Granting Docker grants the whole machine").waitFor();
  expect(await page.getByRole("checkbox").count()).toBe(0);
  await button("Approve and keep").click();
  const digest = "r1 allow socket /run/docker.sock";
  await called("autodev/approve", { run: "r1", id: "g1", digest, keep: true, reason: "" });
});

test("a gate's dialog names its own run, and closes when another takes its place", async () => {
  const page = await open({ ...gated("r1", publish, false), press: "Review gate g1" }, "browser");
  await button("Approve").click();
  await called("autodev/approve", {
    run: "r1",
    id: "g1",
    digest: `r1 ${publish}`,
    reason: "",
    forRun: false,
  });

  stage.push({ reset: true, ...gated("r2", push, false) });
  await page.getByRole("listitem", { name: "Open gate g1" }).getByText(push).waitFor();
  expect(await page.getByRole("dialog").count()).toBe(0);
});

test("a preview is not left open for the next run", async () => {
  const page = await open({ ...scenes.completed, press: "New run" });
  await button("Archive").waitFor();
  stage.push({ reset: true, ...scene({ run: "r2" }, []) });
  await page.getByRole("heading", { name: "Paused" }).waitFor();
  expect(await page.getByRole("dialog").count()).toBe(0);
});
