import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { dirname, delimiter, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import {
  CancellationToken,
  LanguageClient,
  LSPErrorCodes,
  ResponseError,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import { RPCVersion, type Subscription } from "../../shared/protocol/protocol";
import { messageOf } from "../panel/state/problem";
import type { Method, Notification, Params, Result } from "../panel/transport";
import { lastingCopy } from "./binary";
import { Disposable } from "./disposable";
import { waits } from "./words/waits";

const lensCommands: Record<string, string> = {
  "autodev.lens.start": "autodev.start",
  "autodev.lens.confirm": "autodev.confirm",
};

export type Connection = { state: "starting" } | { state: "up" } | { state: "down"; reason: string };

export function wasCancelled(error: unknown): boolean {
  return error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled;
}

/** The connection to `autodev sidecar`. The language client restarts one that crashes. */
export class Sidecar extends Disposable {
  readonly log = this.own(vscode.window.createOutputChannel("AutoDev", { log: true }));
  private readonly changed = this.own(new vscode.EventEmitter<Connection>());
  private readonly notified = this.own(new vscode.EventEmitter<Notification>());
  readonly onDidChange = this.changed.event;
  readonly onNotification = this.notified.event;

  connection: Connection = { state: "starting" };
  private client: LanguageClient | undefined;
  private launching = Promise.resolve();
  private readonly warn = (error: unknown) => this.log.warn(messageOf(error));

  constructor(private readonly context: vscode.ExtensionContext) {
    super();
    this.own(
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("autodev.path")) void this.restart();
      }),
    );
  }

  get isUp(): boolean {
    return this.connection.state === "up";
  }

  async request<M extends Method>(
    method: M,
    params: Params<M>,
    token = CancellationToken.None,
  ): Promise<Result<M>> {
    await this.launching;
    if (this.connection.state === "down") throw new Error(this.connection.reason);
    if (!this.client) throw new Error("AutoDev is restarting. Try again.");
    const answer = this.client.sendRequest<Result<M>>(method, params, token);
    const title = waits[method];
    return title
      ? vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => answer)
      : answer;
  }

  /** For a command's request that may wait: a notification offers to cancel it. */
  cancellable<M extends Method>(method: M, params: Params<M>): Thenable<Result<M>> {
    return vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: waits[method], cancellable: true },
      (_, token) => this.request(method, params, token),
    );
  }

  /** A sidecar that has gone took its subscriptions with it. */
  unsubscribe({ root, id }: Subscription): void {
    if (this.isUp) this.request("autodev/unsubscribe", { root, id }).catch(this.warn);
  }

  /** Starts a sidecar, in place of any that runs. */
  restart(): Promise<void> {
    this.launching = this.launching
      .then(() => this.launch())
      .catch((error: unknown) => this.become({ state: "down", reason: messageOf(error) }));
    return this.launching;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning()) await client.dispose().catch(this.warn);
  }

  private async launch(): Promise<void> {
    this.become({ state: "starting" });
    await this.stop();
    const command = await this.findBinary();
    if (isAbsolute(command)) {
      // Messages name commands such as `autodev doctor`, so the editor's terminals get them.
      this.context.environmentVariableCollection.append("PATH", delimiter + dirname(command));
    }
    const client = this.newClient(command);
    await client.start();
    this.client = client;
    const { protocol, version } = await client.sendRequest<Result<"autodev/info">>("autodev/info", {});
    if (protocol !== RPCVersion) {
      await this.stop();
      throw new Error(`AutoDev ${version} does not match this extension. Clear the autodev.path setting.`);
    }
    this.become({ state: "up" });
  }

  private async findBinary(): Promise<string> {
    const chosen = vscode.workspace.getConfiguration("autodev").get("path", "").trim();
    if (!chosen) {
      const bundled = this.context.asAbsolutePath(
        process.platform === "win32" ? "bin/autodev.exe" : "bin/autodev",
      );
      return lastingCopy(bundled, join(this.context.globalStorageUri.fsPath, "bin"));
    }
    const command = chosen.replace(/^~(?=[/\\])/, () => homedir());
    const { stdout } = await promisify(execFile)(command, ["--version"], {
      cwd: homedir(),
      timeout: 30_000,
    }).catch(() => ({ stdout: "" }));
    if (!stdout.startsWith("autodev ")) {
      throw new Error(
        `The autodev.path setting names ${chosen}, which does not run as AutoDev. Correct or clear it.`,
      );
    }
    return command;
  }

  private newClient(command: string): LanguageClient {
    const client = new LanguageClient(
      "autodev",
      "AutoDev",
      // Windows looks for programs in the working folder, so that is never the repository.
      { command, args: ["sidecar"], options: { cwd: homedir() } },
      {
        documentSelector: [{ scheme: "file", pattern: "**/.autodev/**" }],
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: {
          // The lenses lead to the palette's commands, whose dialogs can show more than the protocol's.
          executeCommand: (command, args: unknown[], next): unknown => {
            const own = lensCommands[command];
            return own ? vscode.commands.executeCommand(own, ...args) : next(command, args);
          },
        },
      },
    );
    for (const method of ["autodev/update", "autodev/runsUpdate"])
      client.onNotification(method, (params: unknown) =>
        this.notified.fire({ method, params } as Notification),
      );
    client.onDidChangeState(({ newState }) => {
      if (client !== this.client) return;
      if (newState === State.Running) this.become({ state: "up" });
      else if (newState === State.Starting) this.become({ state: "starting" });
      else this.become({ state: "down", reason: 'The sidecar has stopped. Run "AutoDev: Restart Sidecar".' });
    });
    return client;
  }

  private become(connection: Connection): void {
    this.connection = connection;
    this.changed.fire(connection);
  }
}
