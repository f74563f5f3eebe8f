import * as vscode from "vscode";
import { messageOf } from "../../panel/state/problem";
import type { Diffs } from "../diffs";
import { runName, targetOf, type Project, type Projects } from "../projects";
import type { Reports } from "../reports";
import { wasCancelled, type Sidecar } from "../sidecar";
import type { ThreadView } from "../view";
import { brief, withoutIcons, withoutLinks } from "../words/plain";

/** What a command works with. */
export interface Host {
  sidecar: Sidecar;
  projects: Projects;
  view: ThreadView;
  diffs: Diffs;
  reports: Reports;
}

export function currentProject({ projects }: Host): Project {
  if (!projects.current) throw new Error("open a folder first");
  return projects.current;
}

/** Names the project and the run in a prompt's title, where there is more than one. */
export function titled(
  host: Host,
  title: string,
  project = currentProject(host),
  target = targetOf(project),
): string {
  const run = brief(runName(project, target) ?? "", 40);
  const names = [host.projects.all.length > 1 && project.name, run].filter(Boolean);
  return names.length > 0 ? `${title} (${names.join(": ")})` : title;
}

/** Resolves to the button that was pressed; dismissing presses none. */
export function ask(question: string, detail: string, ...buttons: string[]): Thenable<string | undefined> {
  return vscode.window.showWarningMessage(question, { modal: true, detail }, ...buttons);
}

/** Resolves to the options that were ticked, unless the user backs out. */
export function tick<T extends vscode.QuickPickItem>(title: string, options: T[]): Thenable<T[] | undefined> {
  const placeHolder = "Tick any options, then press Enter";
  return vscode.window.showQuickPick(options, {
    title,
    placeHolder,
    canPickMany: true,
    ignoreFocusOut: true,
  });
}

export function tell(message: string): void {
  void vscode.window.showInformationMessage(withoutLinks(message));
}

/** Acknowledges a command without asking for attention. */
export function acknowledge(message: string): void {
  vscode.window.setStatusBarMessage(`$(check) ${withoutIcons(brief(message))}`, 5000);
}

/** Shows a failure in a notification. */
export async function reporting(work: () => Promise<void> | void): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (wasCancelled(error)) return;
    void vscode.window.showErrorMessage(withoutLinks(`AutoDev: ${messageOf(error)}`));
  }
}
