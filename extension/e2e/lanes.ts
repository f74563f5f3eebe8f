import { expect, test } from "vitest";
import type { Editor } from "./harness/editor";
import { Project } from "./harness/project";
import { press, type Window } from "./harness/window";

export function lanes(editor: Editor): void {
  const project = editor.share(new Project("fleet", { ".autodev/goal.md": "Add an API, and its docs.\n" }));
  project.hire("builder");
  project.write("notes.txt", "Unfinished, and the user's.\n");
  const [lead, api, docs] = [project.lead(), project.lane("api"), project.lane("docs")];
  let window: Window;

  const row = (task: string, state: string) =>
    window.panel.getByRole("button", { name: new RegExp(`^${task} ${state}`) });
  const timeline = () => window.panel.getByRole("region", { name: "Timeline" });

  test("the welcome sets up a lead, whose tasks show as lanes", async () => {
    window = await editor.follow(project);
    await window.showView();
    await window.panel.getByRole("checkbox", { name: /^Add a lead/ }).check();
    await press(window.panel, "Continue");
    await window.sees("planner leads up to 4 lanes at once.");
    await press(window.panel, "Confirm and start");

    const tasks = [
      { id: "api", brief: "Add the API.", hold: true },
      { id: "docs", brief: "Describe it." },
    ];
    lead.tool("plan", { tasks }).post("wait", "Two tasks are planned.");
    await window.panel.getByRole("tab", { name: "Lanes" }).click();
    await row("docs", "running").waitFor();
    await expect.poll(() => row("api", "running").innerText()).toMatch(/Add the API\.[^]*@command/);
    await window.statusBecomes("2 lanes");
  });

  test("one lane's gate and another's escalation are answered under Needs you", async () => {
    api.post("gate", "It needs its table.", { action: "make migrate" });
    await row("api", "parked").waitFor();
    await press(window.panel, /^Review gate e/);
    await window.panel.getByRole("dialog").getByText("make migrate").waitFor();
    await press(window.panel.getByRole("dialog"), "Approve");
    await row("api", "running").waitFor();

    docs
      .tool("escalate", {
        class: "C3",
        text: "For users, or for operators?",
        options: ["For users.", "For operators."],
      })
      .post("wait", "I have asked.");
    const question = window.panel.getByRole("listitem", { name: /^Question e/ });
    await question.getByText("C3 ambiguity · parks docs").waitFor();
    await row("docs", "parked").waitFor();
    expect(await window.violations()).toEqual([]);
    await press(question, "For operators.");
    await row("docs", "running").click();
    await window.seesPost("For operators.");
    await press(window.panel, "Back to all lanes");
  });

  test("a lane's thread is followed as it grows, its files open diffs, and its merge joins the timeline", async () => {
    await row("api", "running").click();
    api.sh("echo the API > api.txt").post("work_done", "Added `api.txt`.").post("done", "The API is there.");
    await window.seesPost("The API is there.");
    await press(window.panel, "Open diff of api.txt, added");
    await window.page.locator(".monaco-diff-editor .editor.modified").getByText("the API").waitFor();
    await window.post("Added").getByRole("link").click();
    await window.page.locator('.monaco-editor[data-uri$="-api/api.txt"]').waitFor();
    await press(window.panel, "Back to all lanes");
    await row("api", "done").waitFor();
    lead.tool("merge", { task: "api" }).post("wait", "It is in the queue.");
    project.auditor().verdict(true, "It is.");
    await row("api", "merged").waitFor();
    await timeline()
      .getByRole("listitem")
      .getByText(/^api · merged/)
      .waitFor();
    expect(project.read("api.txt")).toBe("the API\n");
  });

  test("a takeover from the palette begins the next epoch", async () => {
    await window.command("AutoDev: Take Over the Lead...");
    await press(window.dialog, "Take Over");
    await window.panel.getByRole("group", { name: "Lead" }).getByText("leads, epoch 2").waitFor();
    await timeline().getByText("takeover from planner to builder").waitFor();
    await press(window.panel, "Stop");
    await window.statusBecomes("Stopped");
  });

  test("the palette opens the review in a hidden view, and its branch has only what has merged", async () => {
    await window.hideView();
    await window.command("AutoDev: Review the Work");
    await press(window.panel.getByRole("tabpanel"), "Branch…");
    await window.panel.getByRole("dialog").getByText("no audit has accepted this work").waitFor();
    await press(window.panel, "Make the branch");
    await window.sees("git push -u origin");
    await press(window.panel, "Close");
    const branch = project.sh("git branch --format='%(refname:short)' --list '*add-an-api*'").trim();
    expect(project.sh(`git ls-tree --name-only ${branch}`)).toBe(".autodev\napi.txt\n");
  });
}
