// `.ci/editor screenshots`: the README's picture, and the main states in each theme to look at.
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import type { RunRow } from "../../shared/protocol/protocol";
import { useEditor } from "./harness/editor";
import { binary, repository, screenshots } from "./harness/places";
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

const jittered = retry("      const limit = 100 * 2 ** attempt;\n      await sleep(Math.random() * limit);");

const editor = useEditor();

async function wear(window: Window, theme: keyof typeof themes): Promise<void> {
  editor.configure("Machine", {
    "workbench.colorTheme": themes[theme].name,
    "editor.minimap.enabled": false,
    "javascript.validate.enable": false,
    "terminal.integrated.gpuAcceleration": "off",
    "terminal.integrated.fontSize": 12,
    "terminal.integrated.env.linux": { PATH: dirname(binary()), PS1: "$ " },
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

test("the main states", { timeout: 900_000 }, async () => {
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
  project.write("src/retry.js", jittered);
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

/** A criterion whose proof runs `retry` on work that always fails, and has the `waits` that it asked for. */
function criterion(id: string, text: string, name: string, holds: string, keeps?: true) {
  const proof = `import { retry } from "../src/retry.js";
const waits = [];
globalThis.sleep = async (ms) => waits.push(Math.round(ms));
await retry(() => Promise.reject(), 9).catch(() => {});
console.log("waited", waits.slice(0, 6).join(", "), "ms");
process.exit(${holds} ? 0 : 1);
`;
  const file = `proof/${name}.js`;
  return { id, text, keeps, proof: { run: `node ${file}`, files: { [file]: proof } } };
}

test("the README's picture", { timeout: 900_000 }, async () => {
  const project = new Project("uploader", {
    "package.json": '{ "type": "module" }\n',
    "src/retry.js": retry("      await sleep(100);"),
  });
  const [builder, examiner, auditor] = [project.hire("builder"), project.examiner(), project.auditor()];
  project.confine({
    examiner: "builder",
    checks: [{ name: "syntax", run: "node --check src/retry.js", quiet: true }],
  });
  const examine = (...criteria: object[]) => examiner.tool("criteria", { criteria }).sh("exit");
  const add = (...args: string[]): string =>
    JSON.parse(project.autodev("add", "--yes", "--json", ...args)).id;
  const reaches = (id: string, status: string) =>
    expect
      .poll(
        () =>
          (JSON.parse(project.autodev("runs", "--json")) as RunRow[]).find((run) => run.id === id)?.status,
      )
      .toBe(status);

  // The runs share their agents' cues, so each has had its turn before the next is added.
  examine({ id: "c1", text: "The README lists the limits." });
  builder.sh("echo 'Up to 5 GB.' >README.md").post("done", "Listed them.");
  auditor.verdict(true, "They are listed.");
  await reaches(add("Document the limits"), "completed");
  examine({ id: "c1", text: "1.4.1 is published." });
  builder.post("gate", "The release is ready.", { action: "npm publish" });
  await reaches(add("Release 1.4.1"), "gated");
  examine(
    criterion("c1", "Clients do not all retry at the same moment.", "jitter", "new Set(waits).size > 1"),
    criterion("c2", "The wait grows with each failure.", "backoff", "Math.max(...waits) > 400"),
    criterion("c3", "It still gives up after the last try.", "limit", "waits.length === 8", true),
  );
  builder
    .sh(`cat >src/retry.js <<'END'\n${jittered}END\n`)
    .post("work_done", "Clients all retried at once. `src/retry.js` now backs off, with jitter.")
    .post("done", "Retries now spread out.");
  const shown = add("Stop uploads failing");
  add("--after", shown, "Resume an upload");

  const window = await editor.open(project);
  await window.showView();
  await wear(window, "dark");
  await widenSidebar(window, 450);
  await window.panel.getByRole("listitem", { name: "Stop uploads" }).getByRole("button").first().click();
  await window.sees("Sandbox on");
  await window.sees("Criteria: 3 proved");
  await press(window.panel, "Open diff of retry.js src, modified");
  await window.page.locator(".monaco-diff-editor .line-insert").first().waitFor();
  await window.panel.getByRole("tab", { name: "Review" }).click();
  await window.panel.getByText("Clients do not all retry").click();

  await window.command("Terminal: Create New Terminal");
  await window.page.locator(".terminal .xterm-rows").getByText("$").waitFor();
  await window.page.keyboard.type("autodev runs\n");
  await window.page.locator(".terminal .xterm-rows").getByText("Resume an upload").waitFor();
  await window.page.mouse.move(900, 450);
  await window.page.screenshot({ path: join(repository, "docs/editor.png") });
});
