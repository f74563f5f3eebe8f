import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import type { Editor } from "./harness/editor";
import { Project } from "./harness/project";
import { press } from "./harness/window";

/** The page of `autodev serve`, with no editor window. */
export function page(editor: Editor): void {
  const history = "First\n\n\n\n\n\n\n\nLast\n";
  const unfinished = history.replace("First", "My unfinished line");

  /** Opens the page of a project that has unfinished edits of the user's, and starts its run there. */
  async function begin(project: Project, kind: "worktree" | "swarm"): Promise<Page> {
    project.write("HISTORY.md", unfinished);
    project.write("notes.txt", "Private.\n");
    const { url } = JSON.parse(project.autodev("serve", "--daemon", "--json")) as { url: string };
    const page = await editor.browse(url);
    await page.getByRole("textbox", { name: "Goal" }).fill("Add a prefix helper.");
    if (kind === "swarm") await page.getByRole("checkbox", { name: /^Add a lead/ }).check();
    await press(page, "Continue");
    if (kind === "worktree") await page.getByRole("checkbox", { name: /worktree/ }).check();
    await press(page, "Confirm and start");
    return page;
  }

  const work = "echo 'export const prefix = (p, c) => p + c;' >prefix.js; echo Prefixes >>HISTORY.md";

  async function takeBranch(project: Project, page: Page): Promise<void> {
    const dialog = page.getByRole("dialog");
    await page.getByRole("button", { name: /Prefixes$/ }).waitFor();
    await press(page.getByRole("tabpanel"), "Branch…");
    await press(dialog, "Make the branch");
    await dialog.getByText("git push -u origin").waitFor();
    await press(dialog, "Close");
    const branch = project.sh("git branch --format='%(refname:short)' --list '*prefix*'").trim();
    expect(project.sh(`git show --format= --name-only ${branch}`)).toBe("HISTORY.md\nprefix.js\n");
    expect(project.sh(`git show ${branch}:HISTORY.md`)).toBe(`${history}Prefixes\n`);
    expect(project.sh(`git ls-tree --name-only ${branch}`)).not.toMatch(/notes|autodev/);
  }

  test("a worktree run ends in a branch without the user's edits, and can be merged", async () => {
    const project = new Project("worktree", { "HISTORY.md": history });
    project.hire("builder").sh(work).post("done", "Added `prefix.js`.");
    project.auditor().verdict(true, "It prefixes.");
    const page = await begin(project, "worktree");
    await takeBranch(project, page);

    await press(page.getByRole("tabpanel"), "Merge…");
    await press(page.getByRole("dialog"), "Merge");
    await page
      .getByRole("dialog")
      .getByText(/^Merged /)
      .waitFor();
    expect(project.read("HISTORY.md")).toBe(`${unfinished}Prefixes\n`);
    await page.close();
    project.autodev("serve", "--stop");
  });

  test("a swarm shows its lanes' criteria, ends in such a branch, and is restored to the start", async () => {
    const project = new Project("swarm", { "HISTORY.md": history });
    project.hire("builder");
    const lead = project.lead();
    const tasks = [{ id: "prefix", brief: "Add the helper.", criteria: ["It joins a prefix and a class."] }];
    lead.tool("plan", { tasks }).post("wait", "Planned.");
    const page = await begin(project, "swarm");
    await page.getByRole("tab", { name: "Lanes" }).click();
    await page.getByRole("button", { name: /^prefix running/ }).click();
    await page.getByRole("list", { name: "Criteria" }).getByText(tasks[0].criteria[0]).waitFor();
    project.lane("prefix").sh(work).post("done", "Added `prefix.js`.");
    project.auditor().verdict(true, "It joins.").verdict(true, "It prefixes.");
    await page
      .locator(".lane-state")
      .getByText(/^merged/)
      .waitFor();
    lead.post("done", "All has merged.");
    await page
      .getByText(/^Completed/)
      .first()
      .waitFor();
    await page.getByRole("tab", { name: "Review" }).click();
    await takeBranch(project, page);

    await press(page, "Restore to the start…");
    await press(page.getByRole("dialog"), "Restore");
    await page.getByText("No file has changed").waitFor();
    expect(project.read("HISTORY.md")).toBe(unfinished);
    expect(project.sh("ls")).not.toContain("prefix.js");
    await page.close();
    project.autodev("serve", "--stop");
  });
}
