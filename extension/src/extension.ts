import * as vscode from "vscode";
import type { HostAction } from "../panel/transport";
import { act } from "./actions";
import { Attention } from "./attention";
import { registerCommands } from "./commands";
import { reporting } from "./commands/host";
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
  const onAction = (action: HostAction): void => void reporting(() => act(host, action));
  const view = new ThreadView(assets, sidecar, projects, onAction);
  const host = { sidecar, projects, view, diffs: new Diffs(sidecar), reports: new Reports(sidecar) };
  context.subscriptions.push(
    ...Object.values(host),
    new StatusBar(sidecar, projects),
    new Attention(projects, view),
    ...registerCommands(host, context.extension.packageJSON),
  );
  projects.onDidChange(() => {
    const { isDemo, view, list } = projects.current ?? {};
    setContext("inDemo", isDemo);
    setContext("hasRun", view?.run !== undefined);
    setContext("readOnly", view?.readOnly);
    setContext("hasQueue", list?.several);
    setContext("inSwarm", view?.swarm !== undefined);
  });
  setContext("active", true);
  running = sidecar;
  void sidecar.restart();
}

function setContext(key: string, value = false): void {
  void vscode.commands.executeCommand("setContext", `autodev.${key}`, value);
}

/** The sidecar ends with the window. The run does not. */
export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
