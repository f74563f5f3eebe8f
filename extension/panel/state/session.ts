import type { ComponentChild } from "preact";
import type { Event, Post, Update, WorktreeView } from "../../../shared/protocol/protocol";
import type { Method, Params, Result, Transport } from "../transport";
import { folderOf, type Place } from "../text/paths";
import { Drafts } from "./drafts";
import { Log } from "./log";
import { keepingTo } from "./page";
import { messageOf } from "./problem";
import { runIn, type Run } from "./run";
import type { Runs } from "./runs";
import { Store } from "./store";

const shownSteps = 3;

export type Tab = "thread" | "lanes" | "feed" | "review";

/** All that the panel holds of one run, or of one of its lanes. */
export class Session {
  readonly view = new Store<Run | undefined>(undefined);
  readonly team = new Store<readonly string[]>([]);
  /** The last few things done in the turn or check that is under way. */
  readonly activity = new Store<readonly Event[]>([]);
  /** The newest post that came while the panel was open. */
  readonly arrival = new Store<Post | undefined>(undefined);
  /** Why the run cannot be read. */
  readonly problem = new Store("");
  /** Counts the times that the sidecar has been reached. What failed before the last is out of date. */
  readonly connections = new Store(0);
  readonly tab = new Store<Tab>("thread");
  /** The lane whose thread is shown in the Lanes tab. */
  readonly openLane = new Store<Session | undefined>(undefined);
  readonly thread = new Log<Post>((bounds) =>
    this.reporting(this.call("autodev/thread", { ...bounds, lane: this.lane }).then((page) => page.posts)),
  );
  readonly feed = new Log<Event>((bounds) =>
    this.reporting(this.call("autodev/feed", { ...bounds, lane: this.lane }).then((page) => page.events)),
  );
  readonly host: Transport;
  readonly root: string;
  readonly drafts: Drafts;
  /** The dialog that is open, if any. */
  readonly dialog: Store<ComponentChild>;
  /** Tells its updates from those of the status bar, and of any other lane. */
  private readonly id: string;

  constructor(
    readonly runs: Runs,
    /** The id of the run that it keeps to. Without one, it follows whichever is current. */
    readonly pinned?: string,
    readonly lane?: string,
    /** A lane's is the session of its run. */
    private readonly parent?: Session,
  ) {
    this.host = runs.host;
    this.root = runs.root;
    this.dialog = parent?.dialog ?? new Store<ComponentChild>(undefined);
    this.drafts = new Drafts(this.host, pinned ? `${this.root} ${pinned}` : this.root);
    this.id = lane ? `panel/${lane}` : "panel";
  }

  /** The id of the run that is on show. */
  get run(): string | undefined {
    return this.pinned ?? (this.parent ?? this).view.value?.run;
  }

  call<M extends Method>(
    method: M,
    params: Omit<Params<M>, "root">,
    signal?: AbortSignal,
  ): Promise<Result<M>> {
    return this.host.request(method, { run: this.run, ...params, root: this.root }, signal);
  }

  /** Always asks for the newest records: after a night away, the rest are paged like any others. */
  subscribe(): void {
    this.connections.set(this.connections.value + 1);
    const { id, lane, pinned } = this;
    void this.reporting(this.call("autodev/subscribe", { id, lane, ...keepingTo(pinned) }));
    this.openLane.value?.subscribe();
  }

  unsubscribe(): void {
    void this.reporting(this.call("autodev/unsubscribe", { id: this.id, run: undefined }));
    this.openLane.value?.unsubscribe();
  }

  apply(update: Update): void {
    this.openLane.value?.apply(update);
    if (update.id !== this.id || update.root !== this.root || update.run !== this.pinned) return;
    const isAnotherRun = update.first && update.view?.run !== this.view.value?.run;
    if (update.reset || isAnotherRun) {
      this.showLane(undefined);
      this.thread.reset(update.posts);
      this.feed.reset(update.events);
    } else {
      this.thread.arrive(update.posts);
      this.feed.arrive(update.events);
    }
    const isAfresh = update.first || update.reset;
    this.activity.set(update.events.reduce(withStep, isAfresh ? [] : this.activity.value));
    if (!isAfresh) this.arrival.set(update.posts.at(-1) ?? this.arrival.value);
    this.problem.set(update.error ? messageOf(update.error) : "");
    const view = runIn(update);
    if (!view) return;
    if (!this.parent && this.view.value && view.run !== this.run) this.dialog.set(undefined);
    const team = view.participants?.map((member) => member.name) ?? [];
    if (team.join() !== this.team.value.join()) this.team.set(team);
    if (!this.parent) this.turnTo(view);
    this.view.set(view);
  }

  /** A run opens on its review once it has completed, unless the user is reading something else. */
  private turnTo({ run, status }: Run): void {
    const last = this.view.value;
    const isAnother = !last || last.run !== run;
    const isWatching = this.tab.value === "thread" && this.thread.following.value;
    if (status === "completed" && (isAnother || (last.status !== status && isWatching)))
      this.tab.set("review");
    else if (last && isAnother && this.tab.value === "review") this.tab.set("thread");
  }

  showPost(seq: number): void {
    this.tab.set("thread");
    void this.thread.seek(seq);
  }

  /** Opens a lane's thread, or with no task, closes it. */
  showLane(task: string | undefined): void {
    this.openLane.value?.unsubscribe();
    this.openLane.set(task ? new Session(this.runs, this.pinned, task, this) : undefined);
    this.openLane.value?.subscribe();
    if (task) this.tab.set("lanes");
  }

  /** What a path is relative to, in the run's own copy unless `worktree` names another. */
  folderOf({ path }: Place, worktree = this.view.value?.worktree): string | undefined {
    return folderOf(path, { root: this.view.value?.root ?? this.root, worktree });
  }

  showFile(place: Place, worktree?: WorktreeView): void {
    const root = this.folderOf(place, worktree);
    if (root) this.host.act({ kind: "openFile", root, ...place });
  }

  private reporting<T>(request: Promise<T>): Promise<T | undefined> {
    return request.catch((error: unknown) => void this.problem.set(messageOf(error)));
  }
}

function withStep(steps: readonly Event[], event: Event): readonly Event[] {
  if (["turn.start", "turn.end", "check.end", "status"].includes(event.type)) return [];
  const isStep = ["agent.thinking", "agent.message", "agent.tool", "check.start"].includes(event.type);
  return isStep ? [...steps, event].slice(-shownSteps) : steps;
}
