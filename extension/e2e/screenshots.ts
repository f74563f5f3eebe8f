// `.ci/editor screenshots`: the README's picture, and the main states in each theme to look at.
import { join } from "node:path";
import { test } from "vitest";
import { useEditor } from "./harness/editor";
import { repository, screenshots } from "./harness/places";
import { Project } from "./harness/project";
import { press, type Window } from "./harness/window";

const themes = {
  dark: { name: "Dark Modern", selector: ".vscode-dark" },
  light: { name: "Light Modern", selector: ".vscode-light" },
  contrast: { name: "Default High Contrast", selector: ".vscode-high-contrast" },
};
const retry = (wait: string) => `export async function retry(work, tries = 5) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (attempt === tries) throw error;
${wait}
    }
  }
}
`;

const editor = useEditor();

async function wear(window: Window, theme: keyof typeof themes): Promise<void> {
  editor.configure("Machine", {
    "workbench.colorTheme": themes[theme].name,
    "editor.minimap.enabled": false,
    "javascript.validate.enable": false,
  });
  await window.panel.locator(`body${themes[theme].selector}`).waitFor();
}

async function photograph(window: Window, state: string): Promise<void> {
  for (const theme of ["light", "contrast", "dark"] as const) {
    await wear(window, theme);
    await window.page.screenshot({ path: join(screenshots, `editor-${state}-${theme}.png`) });
  }
}

async function widenSidebar({ page }: Window, width: number): Promise<void> {
  const sidebar = (await page.locator(".part.sidebar").boundingBox())!;
  await page.mouse.move(sidebar.x + sidebar.width, 300);
  await page.mouse.down();
  await page.mouse.move(sidebar.x + width, 300, { steps: 2 });
  await page.mouse.up();
}

test("screenshots", { timeout: 900_000 }, async () => {
  const project = new Project("uploader", {
    ".autodev/goal.md": "Stop uploads from failing under load, and ship the fix.\n",
    "src/retry.js": retry("      await sleep(100);"),
  });
  const [builder, reviewer] = [project.hire("builder"), project.hire("reviewer")];
  const window = await editor.open(project);
  await window.showView();
  await window.sees("What should the team do?");
  await widenSidebar(window, 430);
  await photograph(window, "welcome");

  project.autodev("start", "--yes");
  await window.statusBecomes("Planning");
  project.write(
    "src/retry.js",
    retry("      const limit = 100 * 2 ** attempt;\n      await sleep(Math.random() * limit);"),
  );
  project.write("test/retry.test.js", "// Retries spread out.\n");
  builder
    .sh("git add -A && git commit -qm 'Back off with jitter'")
    .post("work_done", "Clients all retried at once. `src/retry.js` now backs off, with jitter.", {
      handoff: "reviewer",
    });
  reviewer.post("say", "The new test fails without the fix and passes with it. **Ship it.**", {
    handoff: "builder",
  });
  builder.post("gate", "Reviewed and green.", { action: "git push origin main" });
  await press(window.panel, "Open diff of retry.js src, modified");
  await window.page.locator(".monaco-diff-editor .line-insert").first().waitFor();
  await window.statusBecomes("Gated");
  await photograph(window, "gated");
  await window.page.screenshot({ path: join(repository, "docs/editor.png") });

  await window.hideView();
  project.autodev("approve");
  builder.post("gate", "The release needs a tag.", { action: "git push origin v1.4.1" });
  await window.notification("v1.4.1").waitFor();
  await window.command("AutoDev: Approve Gate...");
  await window.dialog.waitFor();
  await window.page.screenshot({ path: join(screenshots, "editor-hidden-dark.png") });
  await press(window.dialog, "Approve");

  builder.post("done", "Pushed and tagged.");
  project.auditor().verdict(true, "Retries back off, and a test holds them to it.");
  await window.showView();
  await window.statusBecomes("Completed");
  await photograph(window, "completed");
});
