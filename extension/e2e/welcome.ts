import { expect, test } from "vitest";
import type { Editor } from "./harness/editor";
import { Project, scriptModel } from "./harness/project";
import { press } from "./harness/window";

export function welcome(editor: Editor): void {
  const project = editor.share(new Project("greeter", { "README.md": "# Greeter\n" }));

  // Only the login shell's PATH leads to this claude.
  test("the welcome takes a goal to a finished run of the real claude", async () => {
    scriptModel({
      builder: [
        { shell: "echo hello > hello.txt" },
        { tool: "post", args: { kind: "work_done", text: "Wrote the greeting.", handoff: "reviewer" } },
      ],
      reviewer: [{ tool: "post", args: { kind: "done", text: "It greets." } }],
      audit: [{ tool: "verdict", args: { accept: true, text: "The greeting is there." } }],
    });
    const window = await editor.follow(project);
    await window.showView();
    // The view may still show the last folder's welcome, which lists a scripted agent.
    await window.panel.getByText("agent.sh").waitFor({ state: "detached" });
    await window.panel.getByText(/^Claude Code.*\d+\.\d+\.\d+/).waitFor();
    expect(await window.violations()).toEqual([]);

    await window.panel.getByRole("textbox", { name: "Goal" }).fill("Write a greeting.");
    await press(window.panel, "Continue");
    await window.sees("reviewer");
    expect(await window.violations()).toEqual([]);
    expect(project.view().run).toBeUndefined();
    await press(window.panel, "Confirm and start");

    for (const post of ["Wrote the greeting.", "It greets.", "The greeting is there."])
      await window.seesPost(post);
    await window.statusBecomes("AutoDev (greeter): Completed");
    expect(project.read("hello.txt")).toBe("hello\n");
  });
}
