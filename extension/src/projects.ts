import * as vscode from "vscode";
import type { Action, Card, RunList, Target, Update } from "../../shared/protocol/protocol";
import { keepingTo, pinnedBy, type Page } from "../panel/state/page";
import { messageOf } from "../panel/state/problem";
import { runIn, type Run } from "../panel/state/run";
import type { Notification } from "../panel/transport";
import { Disposable } from "./disposable";
import type { Sidecar } from "./sidecar";

const hostSubscription = "editor-host";
const hostListSubscription = "editor-host-runs";
const chosenKey = "root";
const listRetryMs = 30_000;

/** Tells the host's subscriptions from the panel's. */
export const isHosts = ({ id }: { id?: string }) => id === hostSubscription || id === hostListSubscription;

/** A workspace folder, or the demo's, with what the sidecar last said of its run. */
export interface Project {
  readonly root: string;
  readonly name: string;
  readonly isDemo?: boolean;
  list?: RunList;
  /** Absent until the user goes to one. */
  page?: Page;
  /** That of the run on show. Behind the list, it is the current run's. */
  view?: Run;
  /** A run that cannot be read has these too. */
  actions: Action[];
  error?: string;
}

/** Names the run that the project shows now. Take it before asking the user anything: by their answer it may be another. */
export function targetOf({ root, page, view, error }: Project): Target {
  return { root, run: pinnedBy(page) ?? (error ? undefined : view?.run) };
}

/** Whether the project shows its list of runs, and so no run. */
export function isListing({ page, list }: Project): boolean {
  return page ? page === "list" : Boolean(list?.several);
}

/** What tells a run from the project's others. The only run needs nothing. */
export function runName({ list, page }: Project, { run }: Target): string | undefined {
  return list?.several || pinnedBy(page) ? list?.runs.find(({ id }) => id === run)?.goal : undefined;
}

/** The view of the run on show is more recent than the list. */
function needsOf(project: Project): ProjectNeed[] {
  const { root, view, list, page } = project;
  const others = list?.several || pinnedBy(page) ? list?.needsYou.filter(({ run }) => run !== view?.run) : [];
  return [
    ...(view?.cards.map((card) => ({ project, target: targetOf(project), card })) ?? []),
    ...(others?.map(({ run, card }) => ({ project, target: { root, run }, card })) ?? []),
  ];
}

/** The same for two workspace folders of one project. */
export function homeOf({ root, view, list }: Project): string {
  return view?.root ?? list?.root ?? root;
}

/** A need, and the run that had it when it was shown. */
export interface ProjectNeed {
  project: Project;
  target: Target;
  card: Card;
}

/** Follows the runs of every workspace folder, and knows which one the user is looking at. */
export class Projects extends Disposable {
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;

  private folders: Project[] = [];
  private demo: Project | undefined;

  constructor(
    private readonly sidecar: Sidecar,
    private readonly memory: vscode.Memento,
  ) {
    super();
    this.own(vscode.workspace.onDidChangeWorkspaceFolders(() => this.readFolders()));
    sidecar.onNotification((notification) => this.receive(notification));
    sidecar.onDidChange(() => {
      if (sidecar.isUp) this.all.forEach((project) => this.subscribe(project));
      // The demo ends with the sidecar that made it.
      else this.demo = undefined;
      this.changed.fire();
    });
    this.readFolders();
  }

  get all(): Project[] {
    return this.demo ? [this.demo, ...this.folders] : this.folders;
  }

  /** The one that the view and the status bar show, and that commands act on. */
  get current(): Project | undefined {
    return (
      this.demo ?? this.folders.find(({ root }) => root === this.memory.get(chosenKey)) ?? this.folders[0]
    );
  }

  /** Two folders of one project share its runs, whose needs count once. */
  get needs(): ProjectNeed[] {
    const homes = new Map(this.all.toReversed().map((project) => [homeOf(project), project]));
    return [...homes.values()].reverse().flatMap(needsOf);
  }

  /** The project that a file or folder belongs to. */
  holding(uri: vscode.Uri): Project | undefined {
    const root = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
    return this.all.find((project) => project.root === root);
  }

  async choose(project: Project): Promise<void> {
    if (project.isDemo) return;
    await this.memory.update(chosenKey, project.root);
    await this.endDemo();
    this.changed.fire();
  }

  /** Shows another page. Resolves once its run has been read. */
  async turn(project: Project, page: Page): Promise<void> {
    const isSameRun = pinnedBy(page) === pinnedBy(project.page);
    project.page = page;
    if (!isSameRun) {
      Object.assign(project, { view: undefined, actions: [], error: undefined });
      this.follow(project);
    }
    this.changed.fire();
    while (!project.view && !project.error && this.sidecar.isUp) {
      await new Promise((resolve) => {
        const listener = this.onDidChange(() => resolve(listener.dispose()));
      });
    }
  }

  async startDemo(): Promise<void> {
    await this.endDemo();
    const { root } = await this.sidecar.request("autodev/demo", {});
    this.demo = { root, name: "Demo with scripted agents", isDemo: true, actions: [] };
    this.subscribe(this.demo);
    this.changed.fire();
  }

  async endDemo(): Promise<void> {
    if (!this.demo) return;
    this.unsubscribe(this.demo);
    this.demo = undefined;
    this.changed.fire();
    await this.sidecar.request("autodev/endDemo", {});
  }

  private readFolders(): void {
    const before = this.folders;
    this.folders = (vscode.workspace.workspaceFolders ?? [])
      .filter(({ uri }) => uri.scheme === "file")
      .map(
        ({ uri, name }) =>
          before.find(({ root }) => root === uri.fsPath) ?? { root: uri.fsPath, name, actions: [] },
      );
    if (this.sidecar.isUp) {
      for (const project of before) if (!this.folders.includes(project)) this.unsubscribe(project);
      for (const project of this.folders) if (!before.includes(project)) this.subscribe(project);
    }
    this.changed.fire();
  }

  private subscribe(project: Project): void {
    this.follow(project);
    this.followList(project);
  }

  /** The view's own list says why one cannot be read. */
  private followList({ root }: Project): void {
    this.sidecar.request("autodev/subscribeRuns", { root, id: hostListSubscription }).catch(() => {});
  }

  private follow(project: Project): void {
    const run = keepingTo(pinnedBy(project.page));
    this.sidecar
      .request("autodev/subscribe", { root: project.root, id: hostSubscription, viewOnly: true, ...run })
      .catch((error: unknown) => {
        project.error = messageOf(error);
        this.changed.fire();
      });
  }

  private unsubscribe({ root }: Project): void {
    this.sidecar.unsubscribe({ root, id: hostSubscription });
    this.sidecar.unsubscribe({ root, id: hostListSubscription });
  }

  private receive({ method, params }: Notification): void {
    const project = this.all.find(({ root }) => root === params.root);
    if (!project || !isHosts(params)) return;
    if (method === "autodev/runsUpdate") this.applyList(project, params.list);
    else if (params.run === pinnedBy(project.page)) this.apply(project, params);
    this.changed.fire();
  }

  private applyList(project: Project, list: RunList | undefined): void {
    project.list = list;
    if (!list) setTimeout(() => this.all.includes(project) && this.followList(project), listRetryMs);
    if (list?.several) this.prefer(project);
  }

  private apply(project: Project, update: Update): void {
    project.view = runIn(update) ?? project.view;
    project.actions = update.display?.actions ?? project.actions;
    project.error = update.error;
    if (update.first && update.display?.begun) this.prefer(project);
  }

  /** Until the user chooses, a folder that has a run beats one that has none. */
  private prefer({ root, isDemo }: Project): void {
    if (!isDemo && !this.memory.get(chosenKey)) void this.memory.update(chosenKey, root);
  }
}
