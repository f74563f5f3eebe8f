import { expect, test } from "vitest";
import type { Editor } from "./harness/editor";
import { Project, scriptModel } from "./harness/project";
import { press } from "./harness/window";

export function welcome(editor: Editor): void {
  const project = editor.share(new Project("greeter", { "README.md": "# Greeter\n" }));

  // Only the login shell's PATH leads to this claude.
  test("the welcome takes a goal to a finished run of the real claude, and its review to a branch", async () => {
    const criterion = { id: "c1", text: "There is a greeting", proof: { run: "cat hello.txt" } };
    scriptModel({
      examiner: [{ tool: "criteria", args: { criteria: [criterion] } }],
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

    await window.statusBecomes("AutoDev (greeter): Completed");
    await window.panel.getByRole("region", { name: "The audit accepted the work" }).waitFor();
    await window.panel.getByRole("button", { name: /^1 ?\+ ?hello$/ }).waitFor();
    await window.panel.getByRole("tabpanel").getByText(criterion.text).click();
    await window.sees("On the result it passed.");
    expect(await window.violations()).toEqual([]);
    await press(window.panel, "Open hello.txt in the diff editor");
    await window.page.locator(".monaco-diff-editor .editor.modified").getByText("hello").waitFor();
    await window.command("View: Close Editor");
    await press(window.panel, "Branch…");
    await press(window.panel, "Make the branch");
    await window.sees("git push -u origin");
    const branch = project.sh("git branch --format='%(refname:short)' --list '*greeting*'").trim();
    expect(project.sh(`git show --format= --name-only ${branch}`)).toBe("hello.txt\n");
    await press(window.panel, "Close");

    await window.panel.getByRole("tab", { name: "Thread" }).click();
    for (const post of ["Wrote the greeting.", "It greets.", "The greeting is there."])
      await window.seesPost(post);
    expect(project.read("hello.txt")).toBe("hello\n");
  });
}
