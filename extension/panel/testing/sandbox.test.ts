// A machine with no sandbox starts nothing until the user has said so.
import { expect, test } from "vitest";
import { button, called, open, stage } from "./harness";
import { proposal, scenes } from "./scenes";

test("going without a sandbox takes a tick of its own", async () => {
  const confinement = { why: "This machine has no sandbox.", fix: "install bubblewrap", unanswered: true };
  const plan = { kind: "confirm", digest: "o1", goal: "Fix it.", proposal: { ...proposal, confinement } };
  const page = await open({
    ...scenes.confirm,
    answers: { ...scenes.confirm.answers, "autodev/prepare": plan },
  });
  await page.getByText("To confine them, install bubblewrap.").waitFor();
  await button("Confirm and start").click({ force: true });
  await page.getByRole("checkbox", { name: /no sandbox/ }).check();
  expect(stage.calls.map(({ method }) => method)).not.toContain("autodev/run");
  await button("Confirm and start").click();
  await called("autodev/run", {
    digest: "o1",
    goal: proposal.team.goal,
    noSandbox: true,
    swarm: false,
    worktree: false,
    until: "",
  });
});
