import * as vscode from "vscode";
import type { StartPlan, Target } from "../../../shared/protocol/protocol";
import { dataOf } from "../../panel/state/problem";
import { targetOf } from "../projects";
import { sectionsText } from "../words/screen";
import { currentProject, tick, titled, type Host } from "./host";
import { accept, review } from "./perform";
import { showCurrentRun } from "./runs";
import { askForText } from "./typed";

/** Goes on with the run that there is. A code lens names its project. */
export async function start(host: Host, lens?: Target): Promise<void> {
  const target = await savedTarget(host, lens);
  const plan = await host.sidecar.request("autodev/prepare", target).catch((error: unknown) => {
    if (dataOf(error)?.kind !== "noGoal" && dataOf(error)?.kind !== "notSetUp") throw error;
  });
  await (plan ? carryOut(host, target, plan) : startWithGoal(host, target));
}

export async function startWithGoal(host: Host, given?: Target): Promise<void> {
  // The user's goal is for their own project.
  await host.projects.endDemo();
  if (!given) await showCurrentRun(host);
  const project = currentProject(host);
  const target = given ?? targetOf(project);
  const title = titled(host, "Start with a Goal");
  const mayBeEmpty = !given && !project.view?.begun;
  const prompt = mayBeEmpty ? "Leave it empty for the goal in .autodev/goal.md." : undefined;
  const options = { title, prompt, placeHolder: "What should the team achieve?" };
  await askForText(`goal ${target.root}`, options, async (goal) => {
    if (!goal.trim() && !mayBeEmpty) return;
    if (project.view?.alive)
      throw new Error("a run is going. Stop it, then start with a goal again: your text is kept.");
    const shape = await pickShape(title);
    if (!shape) return "keep";
    const plan = await host.sidecar.request("autodev/prepare", { ...target, goal, ...shape });
    if (!(await carryOut(host, target, plan))) return "keep";
    // With the view closed, all that would show of the new run is a word in the status bar.
    await vscode.commands.executeCommand("autodev.thread.focus", { preserveFocus: true });
  });
}

async function pickShape(title: string) {
  const worktree = { label: "Use a separate worktree", description: "so that I can keep working" };
  const swarm = { label: "Add a lead", description: "who splits it into tasks that run in parallel" };
  const ticked = await tick(title, [worktree, swarm]);
  return ticked && { worktree: ticked.includes(worktree), swarm: ticked.includes(swarm) };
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
  if (lens && project) await showCurrentRun(host, project);
  const target = project ? targetOf(project) : { root: lens?.root ?? "" };
  if (lens && project) await host.projects.choose(project);
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) =>
      isDirty && uri.path.includes("/.autodev/") && host.projects.holding(uri) === host.projects.current,
  );
  await Promise.all(unsaved.map(async (document) => document.save()));
  return target;
}
