import type { RunList, RunsUpdate } from "../../../shared/protocol/protocol";
import type { Transport } from "../transport";
import { pinnedBy, type Page } from "./page";
import { messageOf } from "./problem";
import { Session } from "./session";
import { Store } from "./store";

const id = "panel-runs";
const olderAtOnce = 20;

/** A project's list of runs, and which page is on show. Only the run on show is followed. */
export class Runs {
  readonly list = new Store<RunList | undefined>(undefined);
  /** Why the list cannot be read. */
  readonly problem = new Store("");
  /** Undefined until the user, or the first list, has decided. */
  readonly page: Store<Page | undefined>;
  /** The list's page has one too, which follows no run. */
  readonly session: Store<Session>;
  /** Follows no run, and holds the dialogs that may open over any page. */
  readonly machine: Session;
  /** Whether the user has chosen the page, which then stays whatever becomes of the list. */
  private isChosen = false;
  /** How many past runs to list, if not the usual number. */
  private past: number | undefined;

  constructor(
    readonly host: Transport,
    readonly root: string,
    page: Page | undefined,
  ) {
    this.page = new Store(page);
    this.machine = new Session(this);
    this.session = new Store(new Session(this, pinnedBy(page)));
  }

  subscribe(): void {
    this.readList();
    if (this.page.value !== "list") this.session.value.subscribe();
  }

  readList(): void {
    this.host
      .request("autodev/subscribeRuns", { root: this.root, id, past: this.past })
      .catch((error: unknown) => this.fail(error));
  }

  readOlder(): void {
    this.past = (this.list.value?.runs.filter(({ past }) => past).length ?? 0) + olderAtOnce;
    this.readList();
  }

  unsubscribe(): void {
    this.host.request("autodev/unsubscribe", { root: this.root, id }).catch(() => {});
    this.session.value.unsubscribe();
  }

  apply(update: RunsUpdate): void {
    if (update.id !== id || update.root !== this.root) return;
    if (!update.list) return this.fail(update.error);
    this.problem.set("");
    this.list.set(update.list);
    if (this.isChosen) return;
    const isReading = this.page.value === "current" && this.session.value.view.value?.begun;
    if (!update.list.several) this.turnTo("current");
    else if (isReading) this.open("current");
    else this.turnTo("list");
  }

  /** Goes where the user asked, and tells the host. */
  open(page: Page): Session {
    this.show(page);
    this.host.act({ kind: "showPage", root: this.root, page });
    return this.session.value;
  }

  /** Goes where the host says. With no page, that is where the project opens. */
  show(page: Page | undefined): void {
    this.isChosen = page !== undefined;
    const list = this.list.value;
    const next = page ?? (list && (list.several ? "list" : "current"));
    if (next) this.turnTo(next);
  }

  private turnTo(page: Page): void {
    const last = this.page.value ?? "current";
    if (page !== last) {
      if (last !== "list") this.session.value.unsubscribe();
      this.session.set(new Session(this, pinnedBy(page)));
      if (page !== "list") this.session.value.subscribe();
    }
    this.page.set(page);
  }

  /** A damaged queue does not hide the current run. */
  private fail(error: unknown): void {
    this.problem.set(messageOf(error));
    this.page.set(this.page.value ?? "current");
  }
}
