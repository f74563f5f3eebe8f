import * as vscode from "vscode";
import type { Shown, Subscription } from "../../shared/protocol/protocol";
import type { Page } from "../panel/state/page";
import { dataOf, messageOf } from "../panel/state/problem";
import type { HostAction, HostEvent, HostMessage, Method, PanelMessage } from "../panel/transport";
import { reporting, tell } from "./commands/host";
import { Disposable } from "./disposable";
import { page } from "./page";
import { isHosts, type Projects } from "./projects";
import type { Sidecar } from "./sidecar";
import { sectionsText } from "./words/screen";

/** One load of the page. Hiding the view discards it, and showing the view loads another. */
interface PageLoad {
  webview: vscode.Webview;
  /** The last connection event that it was sent, as JSON. */
  told?: string;
  /** The page that it is on, if the user has gone to one. */
  page?: Page;
  /** The list's, the run's, and that of a lane that is open, by root and id. */
  subscriptions: Map<string, Subscription>;
  /** The requests that are not answered yet, by id. */
  requests: Map<number, Relayed>;
}

interface Relayed {
  method: Method;
  source: vscode.CancellationTokenSource;
  answer: Promise<unknown>;
}

/** These are not cancelled when the view is hidden: the user still wants the run to start. */
const outlastPage: Method[] = ["autodev/run", "autodev/start", "autodev/add"];

/** The sidebar view, and the relay between its page and the sidecar. */
export class ThreadView extends Disposable implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  private load: PageLoad | undefined;
  /** Set until a page that is connected has been told. */
  private wanted: "showReview" | "showPhone" | undefined;
  /** The wait for a phone whose code was shown by a page that has gone. */
  private pairing: Relayed | undefined;

  constructor(
    private readonly assets: vscode.Uri,
    private readonly sidecar: Sidecar,
    private readonly projects: Projects,
    private readonly act: (action: HostAction) => void,
  ) {
    super();
    this.own(vscode.window.registerWebviewViewProvider("autodev.thread", this));
    projects.onDidChange(() => this.tellConnection());
    sidecar.onNotification((notification) => {
      if (!isHosts(notification.params)) this.post({ type: "notification", notification });
    });
  }

  get isVisible(): boolean {
    return this.view?.visible ?? false;
  }

  async show(wanted: "showReview" | "showPhone"): Promise<void> {
    this.wanted = wanted;
    this.tellConnection();
    await vscode.commands.executeCommand("autodev.thread.focus");
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = view;
    this.view = view;
    this.own(
      webview.onDidReceiveMessage((message: PanelMessage) => this.receive(webview, message)),
      view.onDidChangeVisibility(() => view.visible || this.endPageLoad()),
      view.onDidDispose(() => {
        this.view = undefined;
        this.endPageLoad();
      }),
    );
    webview.options = { enableScripts: true, localResourceRoots: [this.assets] };
    webview.html = page(webview.asWebviewUri(this.assets).toString(), webview.cspSource);
  }

  private receive(webview: vscode.Webview, message: PanelMessage): void {
    switch (message.type) {
      case "ready":
        this.endPageLoad();
        this.load = { webview, subscriptions: new Map(), requests: new Map() };
        return this.tellConnection();
      case "request":
        return void this.relay(message);
      case "cancel":
        return this.load?.requests.get(message.id)?.source.cancel();
      case "action":
        // The page is there already, and may have gone on by the time that it could be told.
        if (message.action.kind === "showPage" && this.load) this.load.page = message.action.page;
        return this.act(message.action);
    }
  }

  private async relay({ id, method, params }: PanelMessage & { type: "request" }): Promise<void> {
    const { load } = this;
    const subscription = params as Subscription;
    const key = JSON.stringify([subscription.root, subscription.id]);
    if (method.startsWith("autodev/subscribe")) load?.subscriptions.set(key, subscription);
    if (method === "autodev/unsubscribe") load?.subscriptions.delete(key);
    const source = new vscode.CancellationTokenSource();
    // A new code takes the place of the last.
    if (method === "autodev/pairPhone") this.pairing?.source.cancel();
    const answer = this.sidecar.request(method, params, source.token);
    load?.requests.set(id, { method, source, answer });
    const outcome = await answer.then(
      (result) => ({ result }),
      (error: unknown) => ({ error: { message: messageOf(error), data: dataOf(error) } }),
    );
    load?.requests.delete(id);
    source.dispose();
    // The next page numbers its requests afresh.
    if (load === this.load) this.post({ type: "response", id, ...outcome });
  }

  private tellConnection(): void {
    const { view, load } = this;
    if (!view || !load) return;
    const { all, current } = this.projects;
    view.description = all.length > 1 || current?.isDemo ? current?.name : undefined;
    const event = this.connectionEvent();
    const hasTurned = load.page !== current?.page;
    const page = (load.page = current?.page);
    if (load.told !== JSON.stringify(event)) {
      load.told = JSON.stringify(event);
      this.unsubscribe(load);
      this.post(event.type === "connected" ? { ...event, page } : event);
    } else if (hasTurned) this.post({ type: "page", page });
    if (this.wanted && event.type === "connected") {
      this.post({ type: this.wanted });
      this.wanted = undefined;
    }
  }

  private connectionEvent(): HostEvent {
    const { connection } = this.sidecar;
    const root = this.projects.current?.root;
    if (connection.state === "down") return { type: "disconnected", reason: connection.reason };
    return this.sidecar.isUp && root ? { type: "connected", root } : { type: "connecting" };
  }

  private endPageLoad(): void {
    if (this.load) this.unsubscribe(this.load);
    for (const request of this.load?.requests.values() ?? []) {
      if (request.method === "autodev/awaitPhone") void reporting(() => this.finishPairing(request));
      else if (!outlastPage.includes(request.method)) request.source.cancel();
    }
    this.load = undefined;
  }

  /** The user has scanned the code and may go back to work, so a notification waits in the page's place. */
  private async finishPairing(request: Relayed): Promise<void> {
    const { source, answer } = (this.pairing = request);
    const location = vscode.ProgressLocation.Notification;
    const { outcome = [] } = await vscode.window.withProgress(
      { location, title: "Waiting for the phone", cancellable: true },
      (_, token) => {
        token.onCancellationRequested(() => source.cancel());
        return answer as Promise<Shown>;
      },
    );
    tell(sectionsText(outcome));
  }

  private unsubscribe({ subscriptions }: PageLoad): void {
    for (const subscription of subscriptions.values()) this.sidecar.unsubscribe(subscription);
    subscriptions.clear();
  }

  private post(message: HostMessage): void {
    void this.load?.webview.postMessage(message);
  }
}
