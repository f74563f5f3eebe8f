import * as vscode from "vscode";
import type { ErrorData, Subscription } from "../../shared/protocol/protocol";
import { messageOf } from "../panel/state/problem";
import type { HostAction, HostEvent, HostMessage, Method, PanelMessage } from "../panel/transport";
import { Disposable } from "./disposable";
import { page } from "./page";
import { hostSubscription, type Projects } from "./projects";
import type { Sidecar } from "./sidecar";

/** One load of the page. Hiding the view discards it, and showing the view loads another. */
interface Visit {
  webview: vscode.Webview;
  /** The last word on the connection that it was sent. */
  told?: string;
  /** The run's, and that of a lane that is open, by id. */
  subscriptions: Map<string | undefined, Subscription>;
  /** The requests that are not answered yet, by id. */
  requests: Map<number, { method: Method; source: vscode.CancellationTokenSource }>;
}

/** To start a run and turn to another view is no change of mind. */
const outlastVisits: Method[] = ["autodev/run", "autodev/start"];

/** The sidebar view, and the relay between its page and the sidecar. */
export class ThreadView extends Disposable implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  private visit: Visit | undefined;

  constructor(
    private readonly assets: vscode.Uri,
    private readonly sidecar: Sidecar,
    private readonly projects: Projects,
    private readonly act: (action: HostAction) => void,
  ) {
    super();
    this.own(vscode.window.registerWebviewViewProvider("autodev.thread", this));
    this.own(projects.onDidChange(() => this.tellConnection()));
    this.own(
      sidecar.onUpdate((params) => {
        if (params.id === hostSubscription) return;
        this.post({ type: "notification", notification: { method: "autodev/update", params } });
      }),
    );
  }

  get isVisible(): boolean {
    return this.view?.visible ?? false;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = view;
    this.view = view;
    this.own(webview.onDidReceiveMessage((message: PanelMessage) => this.receive(webview, message)));
    this.own(view.onDidChangeVisibility(() => view.visible || this.endVisit()));
    this.own(
      view.onDidDispose(() => {
        this.view = undefined;
        this.endVisit();
      }),
    );
    webview.options = { enableScripts: true, localResourceRoots: [this.assets] };
    webview.html = page(webview.asWebviewUri(this.assets).toString(), webview.cspSource);
  }

  private receive(webview: vscode.Webview, message: PanelMessage): void {
    switch (message.type) {
      case "ready":
        this.endVisit();
        this.visit = { webview, subscriptions: new Map(), requests: new Map() };
        return this.tellConnection();
      case "request":
        return void this.relay(message);
      case "cancel":
        return this.visit?.requests.get(message.id)?.source.cancel();
      case "action":
        return this.act(message.action);
    }
  }

  private async relay({ id, method, params }: PanelMessage & { type: "request" }): Promise<void> {
    const { visit } = this;
    const subscription = params as Subscription;
    if (method === "autodev/subscribe") visit?.subscriptions.set(subscription.id, subscription);
    if (
      method === "autodev/unsubscribe" &&
      visit?.subscriptions.get(subscription.id)?.root === subscription.root
    )
      visit?.subscriptions.delete(subscription.id);
    const source = new vscode.CancellationTokenSource();
    visit?.requests.set(id, { method, source });
    const answer = await this.sidecar.request(method, params, source.token).then(
      (result): HostMessage => ({ type: "result", id, result }),
      (error: unknown): HostMessage => {
        const { data } = error as { data?: ErrorData };
        return { type: "failure", id, message: messageOf(error), data };
      },
    );
    visit?.requests.delete(id);
    source.dispose();
    // The next page numbers its requests afresh.
    if (visit === this.visit) this.post(answer);
  }

  private tellConnection(): void {
    const { view, visit } = this;
    if (!view || !visit) return;
    const { all, current } = this.projects;
    view.description = all.length > 1 || current?.isDemo ? current?.name : undefined;
    const event = this.connectionEvent();
    if (visit.told === JSON.stringify(event)) return;
    visit.told = JSON.stringify(event);
    this.unsubscribe(visit);
    this.post(event);
  }

  private connectionEvent(): HostEvent {
    const { connection } = this.sidecar;
    const root = this.projects.current?.root;
    if (connection.state === "down") return { type: "disconnected", reason: connection.reason };
    return connection.state === "up" && root ? { type: "connected", root } : { type: "connecting" };
  }

  private endVisit(): void {
    if (this.visit) this.unsubscribe(this.visit);
    for (const { method, source } of this.visit?.requests.values() ?? [])
      if (!outlastVisits.includes(method)) source.cancel();
    this.visit = undefined;
  }

  private unsubscribe({ subscriptions }: Visit): void {
    for (const subscription of subscriptions.values()) this.sidecar.unsubscribe(subscription);
    subscriptions.clear();
  }

  private post(message: HostMessage): void {
    void this.visit?.webview.postMessage(message);
  }
}
