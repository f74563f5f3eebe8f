import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Browser, type BrowserContext, type Page } from "playwright-core";
import { afterAll, afterEach, beforeAll } from "vitest";
import { patience } from "./hang.mjs";
import { codeServer, given, offline, scratch, screenshots } from "./places";
import { press, Window } from "./window";

interface Folder {
  dir: string;
}

const quiet = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  // A tooltip under the resting pointer would cover the next thing to click.
  "workbench.hover.delay": 3_600_000,
  // A webview takes the focus a moment after it is shown, which would close the palette.
  "workbench.quickOpen.closeOnFocusLost": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  // With no graphics card, every frame of an animation costs the processor.
  "workbench.reduceMotion": "on",
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "telemetry.telemetryLevel": "off",
  "typescript.disableAutomaticTypeAcquisition": true,
};

// On a loaded machine, the login shell can take longer than the editor waits.
const patient = { "application.shellEnvironmentResolutionTimeout": 120 };

/** Gives a file's tests a real editor, and keeps a picture of it when one fails. */
export function useEditor({ asksForTrust = false } = {}): Editor {
  const editor = new Editor();
  beforeAll(() => editor.start(asksForTrust));
  afterEach(async ({ task }) => {
    if (task.result?.state === "fail") await editor.photographFailure(task.name);
  });
  afterAll(() => editor.stop());
  return editor;
}

/** code-server with the extension installed, and a browser to show its windows. */
export class Editor {
  private readonly data = scratch("editor");
  private server!: ChildProcess;
  private browser!: Browser;
  private context!: BrowserContext;
  private url = "";
  private readonly folders: Folder[] = [];
  private shared: Window | undefined;

  async start(asksForTrust: boolean): Promise<void> {
    this.configure("User", quiet);
    this.configure("Machine", {});
    const flags = [
      "--auth",
      "none",
      "--bind-addr",
      "127.0.0.1:0",
      "--disable-telemetry",
      "--disable-update-check",
    ];
    flags.push("--disable-getting-started-override", ...(asksForTrust ? [] : ["--disable-workspace-trust"]));
    this.server = spawn(...codeServer(this.data, ...flags), {
      env: offline,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.browser = await chromium.launch({ executablePath: given("CHROMIUM"), args: ["--disable-gpu"] });
    this.context = await this.browser.newContext({
      viewport: { width: 1280, height: 800 },
      reducedMotion: "reduce",
    });
    this.context.setDefaultTimeout(patience);
    for await (const line of createInterface(this.server.stdout!)) {
      this.url = /listening on (http:\S+)/.exec(line)?.[1] ?? "";
      if (this.url) break;
    }
    if (!this.url) throw new Error("code-server ended before it listened");
    this.server.stdout!.resume();
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    process.kill(-this.server.pid!, "SIGKILL");
  }

  /** Makes a project one of the shared window's folders. */
  share<T extends Folder>(project: T): T {
    this.folders.push(project);
    return project;
  }

  /** Opens the shared window, which asks for trust. */
  async openShared(): Promise<Window> {
    return (this.shared = await this.open(...this.folders));
  }

  /** The shared window, showing this folder's run. */
  async follow({ dir }: Folder): Promise<Window> {
    if (!this.shared) await press((await this.openShared()).dialog, /^Yes, I trust/);
    const window = this.shared!;
    await window.icon.waitFor();
    await window.command("AutoDev: Choose Folder...");
    await window.pick(basename(dir));
    await window.statusBecomes(`AutoDev (${basename(dir)})`);
    return window;
  }

  /** Opens a window on one folder, or on a workspace of several. */
  async open(...projects: Folder[]): Promise<Window> {
    const query =
      projects.length === 1 ? { folder: projects[0].dir } : { workspace: this.workspace(projects) };
    const page = await this.browse(`${this.url}?${new URLSearchParams(query)}`);
    await page.locator(".monaco-workbench .activitybar").waitFor();
    return new Window(page);
  }

  async browse(url: string): Promise<Page> {
    const page = await this.context.newPage();
    await page.goto(url);
    return page;
  }

  /** Replaces one of the settings files at once: the editor would act on an empty one. */
  configure(scope: "User" | "Machine", settings: object): void {
    mkdirSync(join(this.data, scope), { recursive: true });
    const next = join(this.data, "next-settings.json");
    writeFileSync(next, JSON.stringify({ ...patient, ...settings }));
    renameSync(next, join(this.data, scope, "settings.json"));
  }

  /** The ids of the sidecars that this editor started. */
  sidecars(): number[] {
    return execFileSync("ps", ["-A", "-ww", "-o", "pid=,args="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line.includes(`${this.data}/`) && line.endsWith("/autodev sidecar"))
      .map((line) => parseInt(line));
  }

  async photographFailure(test: string): Promise<void> {
    for (const [at, page] of this.context.pages().entries()) {
      const path = join(screenshots, `failed-${test.replace(/\W+/g, "-")}-${at}.png`);
      await page.screenshot({ path });
      console.error(`The editor looked like this: ${path}`);
    }
  }

  private workspace(projects: Folder[]): string {
    const file = join(this.data, "all.code-workspace");
    writeFileSync(file, JSON.stringify({ folders: projects.map(({ dir }) => ({ path: dir })) }));
    return file;
  }
}
