// The bundled panel in Chromium, with a scripted sidecar behind it. Every request is answered here.
import { execFileSync } from "node:child_process";
import { build } from "esbuild";
import { chromium, type Browser, type Page } from "playwright-core";
import { patience } from "../../e2e/harness/hang.mjs";
import type { PageParams, SubscribeParams, TeamDiffParams, Update } from "../../../shared/protocol/protocol";
import type { Failure } from "../state/problem";
import type { HostAction, HostMessage, PanelMessage } from "../transport";
import { root, type Scene } from "./scenes";

export const themes = {
  light: { colorScheme: "light", contrast: "no-preference" },
  dark: { colorScheme: "dark", contrast: "no-preference" },
  contrast: { colorScheme: "dark", contrast: "more" },
} as const;

export const launch = (): Promise<Browser> =>
  chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", args: ["--disable-gpu"] });

let bundling: ReturnType<typeof bundle> | undefined;
const bundle = () =>
  build({
    entryPoints: ["extension/panel/webview.ts", "extension/panel/browser.ts"],
    bundle: true,
    write: false,
    outdir: "/",
    loader: { ".ttf": "file" },
  });

/** Has the sidecar's own code add the wording to a scripted result. `npm run build:present` builds it. */
function present<T>(method: string, result: T, params: unknown = {}): T {
  const input = JSON.stringify({ method, params, result });
  return JSON.parse(execFileSync("dist/test/present", { input, encoding: "utf8" })) as T;
}

/** The answer to a request that is to be left waiting. */
export const never = Symbol("never");

export class Stage {
  readonly calls: { method: string; params: unknown }[] = [];
  readonly actions: HostAction[] = [];
  /** The methods of the requests that the panel has cancelled. */
  readonly cancelled: (string | undefined)[] = [];
  private readonly unanswered = new Map<number, string>();
  /** Requests for anything but the page and its bundle, and uncaught errors. */
  readonly strays: string[] = [];
  private notify: (method: string, params: unknown) => void = () => {};
  /** Ends the page's connection, which it then opens again. */
  hangUp: () => Promise<void> = async () => {};
  private readonly scene: Scene;

  private constructor(
    readonly page: Page,
    scene: Scene,
  ) {
    this.scene = { ...scene, posts: [...scene.posts] };
  }

  static async open(browser: Browser, scene: Scene, host: "webview" | "browser" = "webview"): Promise<Stage> {
    const page = await browser.newPage({ viewport: { width: 320, height: 720 }, reducedMotion: "reduce" });
    page.setDefaultTimeout(patience);
    const stage = new Stage(page, scene);
    page.on("pageerror", (error) => stage.strays.push(error.message));
    await stage.serve(host);
    await (host === "webview" ? stage.actAsEditor() : stage.actAsServer());
    await page.goto("http://localhost/");
    await page.locator("h1").waitFor();
    if (scene.press)
      await page
        .getByRole(["Feed", "Lanes", "Review"].includes(scene.press) ? "tab" : "button", {
          name: scene.press,
        })
        .click();
    await page.waitForFunction(
      () => document.fonts.status === "loaded" && !document.querySelector(".pending"),
    );
    return stage;
  }

  push(update: Partial<Update>): void {
    this.scene.posts.push(...(update.posts ?? []));
    this.update(update);
  }

  /** Sends the list of these runs, which are then the project's. */
  list(runs = this.scene.runs): void {
    this.scene.runs = runs;
    const several = runs?.some(({ view }) => view.addedId) ?? false;
    const list = present("autodev/runs", { root, several, scripted: runs });
    this.notify("autodev/runsUpdate", { root, id: "panel-runs", list });
  }

  private update({ view, posts = [], events = [], ...rest }: Partial<Update>): void {
    const shown = present<Partial<Update>>("autodev/update", { view, posts, events });
    this.notify("autodev/update", { ...shown, root, id: "panel", view, ...rest });
  }

  /** Waits until the page has been laid out and has heard of it. */
  async settle(): Promise<void> {
    await this.page.evaluate(async () => {
      for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
    });
  }

  /** The page has no content security policy, so that tests see the panel's own defences. */
  private async serve(host: string): Promise<void> {
    const { outputFiles } = await (bundling ??= bundle());
    // The browser's style sheet stands in for the editor's theme.
    const body = `<!doctype html><html lang="en"><meta charset="utf-8"><title>AutoDev</title><link rel="stylesheet" href="/browser.css"><body><script src="/${host}.js"></script>`;
    await this.page.route("**/*", (route) => {
      const url = new URL(route.request().url());
      if (url.href === "http://localhost/") return route.fulfill({ contentType: "text/html", body });
      const file = outputFiles.find(({ path }) => url.host === "localhost" && path === url.pathname);
      if (file)
        return route.fulfill({
          body: Buffer.from(file.contents),
          contentType: file.path.endsWith(".css") ? "text/css" : undefined,
        });
      this.strays.push(url.href);
      return route.abort();
    });
  }

  private async actAsEditor(): Promise<void> {
    const post = (message: HostMessage) =>
      void this.page.evaluate((data) => window.postMessage(data), message as unknown).catch(() => {});
    this.notify = (method, params) =>
      post({ type: "notification", notification: { method, params } } as HostMessage);
    await this.page.exposeFunction("toHost", (message: PanelMessage) => {
      if (message.type === "ready") return post({ type: "connected", root });
      if (message.type === "action") return void this.actions.push(message.action);
      const { id } = message;
      if (message.type === "cancel") return void this.cancelled.push(this.unanswered.get(id));
      const result = this.answer(message.method, message.params);
      if (result === never) return void this.unanswered.set(id, message.method);
      post(
        result instanceof Error
          ? { type: "response", id, error: { message: result.message, data: (result as Failure).data } }
          : { type: "response", id, result },
      );
    });
    await this.page.addInitScript(`window.acquireVsCodeApi = () => ({
      postMessage: (message) => toHost(message),
      getState: () => JSON.parse(sessionStorage.state ?? "null") ?? undefined,
      setState: (state) => (sessionStorage.state = JSON.stringify(state)),
    })`);
  }

  private async actAsServer(): Promise<void> {
    await this.page.routeWebSocket("**/*", (socket) => {
      this.notify = (method, params) => socket.send(JSON.stringify({ method, params }));
      this.hangUp = () => socket.close();
      socket.onMessage((frame) => {
        const { id, method, params } = JSON.parse(String(frame));
        if (method === "$/cancelRequest") return void this.cancelled.push(this.unanswered.get(params.id));
        const result = this.answer(method, params);
        if (result === never) this.unanswered.set(id, method);
        else socket.send(JSON.stringify({ id, result }));
      });
    });
  }

  private answer(method: string, params: unknown): unknown {
    this.calls.push({ method, params });
    const { view, posts, events = [], answers, report } = this.scene;
    if (method === "autodev/info") return { roots: [root] };
    if (method === "autodev/subscribeRuns") this.list();
    const { id, lane, run } = params as SubscribeParams;
    const other = this.scene.runs?.find(({ view }) => view.run === run);
    if (method === "autodev/subscribe" && other)
      this.update({ id, run, first: true, view: other.view, posts: other.posts ?? [] });
    else if (method === "autodev/subscribe") {
      const records = lane ? { posts: this.scene.lanePosts } : { posts: posts.slice(-100), events };
      this.update({ id, first: true, view, ...records });
    }
    if (method === "autodev/thread") {
      const { after, before = Infinity, limit = 100 } = params as PageParams;
      const page =
        after === undefined ? posts.slice(0, before - 1).slice(-limit) : posts.slice(after, after + limit);
      return present(method, { posts: page, last: posts.length });
    }
    const files = report?.changes ?? [];
    if (method === "autodev/teamDiff")
      return { files: files.filter(({ path }) => (params as TeamDiffParams).paths?.includes(path)) };
    if (method === "autodev/report")
      return present(method, {
        ...view,
        ...report,
        changes: files.map((file) => ({ ...file, patch: undefined })),
      });
    const result = answers?.[method] ?? {};
    return result === never || result instanceof Error ? result : present(method, result, params);
  }
}
