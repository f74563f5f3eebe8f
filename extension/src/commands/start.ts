import * as vscode from "vscode";
import type { StartPlan, Target } from "../../../shared/protocol/protocol";
import { targetOf } from "../projects";
import { errorKind } from "../sidecar";
import { sectionsText } from "../words/screen";
import { currentProject, titled, type Host } from "./host";
import { accept, review } from "./perform";

/** Goes on with the run that there is. A code lens names its project. */
export async function start(host: Host, lens?: Target): Promise<void> {
  const target = await savedTarget(host, lens);
  const plan = await host.sidecar.request("autodev/prepare", target).catch((error: unknown) => {
    if (errorKind(error) !== "noGoal" && errorKind(error) !== "notSetUp") throw error;
  });
  await (plan ? carryOut(host, target, plan) : startWithGoal(host, target));
}

export async function startWithGoal(host: Host, target = targetOf(currentProject(host))): Promise<void> {
  const goal = await vscode.window.showInputBox({
    title: titled(host, "Start with a Goal"),
    placeHolder: "What should the team achieve?",
    ignoreFocusOut: true,
  });
  if (!goal?.trim()) return;
  const plan = await host.sidecar.request("autodev/prepare", { ...target, goal });
  // With the view closed, all that would show of the new run is a word in the status bar.
  if (await carryOut(host, target, plan))
    await vscode.commands.executeCommand("autodev.thread.focus", { preserveFocus: true });
}

export async function confirm(host: Host, lens?: Target): Promise<void> {
  const target = await savedTarget(host, lens);
  const { screen, edits } = await host.sidecar.request("autodev/proposal", target);
  await review(host, target, screen, edits);
}

/** Resolves to whether the run was started. */
async function carryOut(host: Host, target: Target, { kind, screen, proposal }: StartPlan): Promise<boolean> {
  if (kind === "finished") await offerMore(sectionsText(screen?.sections ?? []));
  else if (kind === "start" && screen?.accept) await accept(host, target, screen.accept);
  else return review(host, target, screen, proposal?.edits);
  return kind === "start";
}

async function offerMore(message: string): Promise<void> {
  const choice = await vscode.window.showInformationMessage(
    message,
    { title: "Ask for More…", command: "autodev.sendMessage" },
    { title: "New Goal…", command: "autodev.startWithGoal" },
  );
  if (choice) await vscode.commands.executeCommand(choice.command);
}

/** The sidecar reads the disk, so what the user sees in .autodev/ is saved first. */
async function savedTarget(host: Host, lens: Target | undefined): Promise<Target> {
  const project = lens
    ? host.projects.all.find(({ view }) => view?.root === lens.root)
    : currentProject(host);
  const target = project ? targetOf(project) : { root: lens?.root ?? "" };
  if (lens && project) await host.projects.choose(project);
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) =>
      isDirty && uri.path.includes("/.autodev/") && host.projects.holding(uri) === host.projects.current,
  );
  await Promise.all(unsaved.map(async (document) => document.save()));
  return target;
}
