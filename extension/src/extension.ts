import * as vscode from "vscode";
import { act } from "./actions";
import { Attention } from "./attention";
import { registerCommands, reporting } from "./commands";
import { Diffs } from "./diffs";
import { Projects } from "./projects";
import { Reports } from "./reports";
import { Sidecar } from "./sidecar";
import { StatusBar } from "./statusbar";
import { ThreadView } from "./view";

let running: Sidecar | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const sidecar = new Sidecar(context);
  const projects = new Projects(sidecar, context.workspaceState);
  const assets = vscode.Uri.joinPath(context.extensionUri, "dist", "webview");
  const view: ThreadView = new ThreadView(
    assets,
    sidecar,
    projects,
    (action) => void reporting(() => act(host, action)),
  );
  const host = { sidecar, projects, view, diffs: new Diffs(sidecar), reports: new Reports(sidecar) };
  context.subscriptions.push(
    ...Object.values(host),
    new StatusBar(sidecar, projects),
    new Attention(projects, view),
    ...registerCommands(host, context.extension),
    projects.onDidChange(() => {
      setContext("inDemo", projects.current?.isDemo ?? false);
      setContext("hasRun", projects.current?.view?.run !== undefined);
      setContext("readOnly", projects.current?.view?.readOnly ?? false);
      setContext("hasQueue", projects.current?.list?.several ?? false);
      setContext("inSwarm", projects.current?.view?.swarm !== undefined);
    }),
  );
  setContext("active", true);
  running = sidecar;
  void sidecar.restart();
}

function setContext(key: string, value: boolean): void {
  void vscode.commands.executeCommand("setContext", `autodev.${key}`, value);
}

/** The sidecar ends with the window. The run does not. */
export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
