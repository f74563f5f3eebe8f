import * as vscode from "vscode";
import type { StartPlan, Proposal, Target } from "../../../shared/protocol/protocol";
import { goalKept } from "../../panel/state/archive";
import { errorKind } from "../sidecar";
import { archiveText, paragraphs, proposalText } from "../words/previews";
import { acknowledge, ask, currentProject, tell, titled, type Host } from "./host";

/** Goes on with the run that there is. A code lens names its project. */
export async function start(host: Host, target?: Target): Promise<void> {
  const root = await rootOf(host, target);
  const opening = await host.sidecar.request("autodev/prepare", { root }).catch((error: unknown) => {
    if (errorKind(error) !== "noGoal" && errorKind(error) !== "notSetUp") throw error;
  });
  await (opening ? open(host, { root }, opening) : startWithGoal(host, { root }));
}

export async function startWithGoal(host: Host, { root }: Target = currentProject(host)): Promise<void> {
  const goal = await vscode.window.showInputBox({
    title: titled(host, "Start with a Goal"),
    placeHolder: "What should the team achieve?",
    ignoreFocusOut: true,
  });
  if (goal?.trim())
    await open(host, { root, goal }, await host.sidecar.request("autodev/prepare", { root, goal }));
}

export async function confirm(host: Host, target?: Target): Promise<void> {
  const root = await rootOf(host, target);
  const proposal = await host.sidecar.request("autodev/proposal", { root });
  if (proposal.edits.length === 0) return tell("There is nothing to confirm.");
  if (!(await agree(host, "Confirm this goal and team?", "Confirm", proposal))) return;
  await host.sidecar.request("autodev/confirm", { root, digest: proposal.digest });
  acknowledge("Confirmed");
}

async function open(host: Host, params: Target & { goal?: string }, opening: StartPlan): Promise<void> {
  const { kind, digest, proposal, earlier, replacedGoal } = opening;
  if (kind === "join") return tell("The run is already going.");
  if (kind === "finished") return offerMore();
  if (kind === "confirm" && proposal) {
    const archive = earlier && `This replaces the earlier run. ${archiveText(earlier.worktree)}`;
    if (
      !(await agree(
        host,
        "Start this run?",
        "Start",
        proposal,
        paragraphs(archive, replacedGoal && goalKept(replacedGoal)),
      ))
    )
      return;
  }
  await host.sidecar.cancellable("autodev/run", { ...params, digest });
  // Else all that shows of a new goal's run is a word in the status bar.
  if (params.goal) await vscode.commands.executeCommand("autodev.thread.focus", { preserveFocus: true });
}

async function offerMore(): Promise<void> {
  const choice = await vscode.window.showInformationMessage(
    "The run has completed, so there is nothing to start.",
    { title: "Ask for More…", command: "autodev.sendMessage" },
    { title: "New Goal…", command: "autodev.startWithGoal" },
  );
  if (choice) await vscode.commands.executeCommand(choice.command);
}

async function agree(
  host: Host,
  question: string,
  yes: string,
  proposal: Proposal,
  more?: string,
): Promise<boolean> {
  const review = proposal.edits.length > 0 ? ["Show Files"] : [];
  const choice = await ask(titled(host, question), paragraphs(proposalText(proposal), more), yes, ...review);
  if (choice !== "Show Files") return choice === yes;
  await host.diffs.showEdits(proposal.edits);
  // A dialog would cover the files.
  return (await vscode.window.showInformationMessage(titled(host, question), yes)) === yes;
}

/** The sidecar reads the disk, so what the user sees in .autodev/ is saved first. */
async function rootOf(host: Host, target: Target | undefined): Promise<string> {
  const named = target && host.projects.all.find(({ view }) => view?.root === target.root);
  if (named) await host.projects.choose(named);
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) =>
      isDirty && uri.path.includes("/.autodev/") && host.projects.holding(uri) === host.projects.current,
  );
  await Promise.all(unsaved.map(async (document) => document.save()));
  return target?.root ?? currentProject(host).root;
}
