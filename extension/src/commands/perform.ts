// Carries out the actions that the sidecar offers. Each takes the target that the user was shown.
import * as vscode from "vscode";
import type { Action, Edit, Screen, Shown, Target } from "../../../shared/protocol/protocol";
import { requestFor } from "../../panel/state/run";
import { line } from "../../panel/text/safe";
import { targetOf } from "../projects";
import { brief, titleCase, withoutIcons } from "../words/plain";
import { sectionsText } from "../words/screen";
import { acknowledge, ask, currentProject, tell, titled, type Host } from "./host";

/** The command of any action of the run's. The user picks one if several have the name. */
export async function performNamed(host: Host, name: string): Promise<void> {
  const project = currentProject(host);
  const target = targetOf(project);
  const items = project.actions
    .filter((action) => action.name === name)
    .map((action) => ({
      action,
      label: withoutIcons(brief(action.label)),
      description: withoutIcons(brief(action.hint ?? "")),
    }));
  if (items.length === 0) return tell(project.error ?? "That does not apply to this run now.");
  const item = items.length > 1 ? await vscode.window.showQuickPick(items) : items[0];
  if (item) await perform(host, target, item.action);
}

export async function perform(host: Host, target: Target, action: Action, typed?: object): Promise<void> {
  const { question, hint = "", label } = action;
  if (question && !(await ask(titled(host, question, undefined, target), hint, titleCase(label)))) return;
  const result = (await host.sidecar.request(...requestFor(action, target, typed))) as Shown;
  if (action.previews) await review(host, target, result.screen);
  else report(action, result);
}

/** Shows a preview, and carries it out if the user agrees. Resolves to whether it did. */
export async function review(host: Host, target: Target, screen?: Screen, edits: Edit[] = []) {
  const detail = sectionsText(screen?.sections ?? []);
  if (!screen?.accept) {
    tell(detail);
    return false;
  }
  const question = titled(host, line(screen.question), undefined, target);
  const yes = titleCase(screen.accept.label);
  const field = screen.fields?.[0];
  const buttons = edits.length > 0 ? [yes, "Show Files"] : [yes];
  if (field) buttons.push(`Change ${field.label}...`);
  const setting = field ? `${field.label}: ${line(field.value ?? "")}\n\n` : "";
  let choice = await ask(question, setting + detail, ...buttons);
  if (field && choice === buttons.at(-1)) {
    const options = {
      title: screen.accept.label,
      prompt: field.label,
      value: field.value,
      ignoreFocusOut: true,
    };
    const typed = (await vscode.window.showInputBox(options))?.trim();
    if (typed) await accept(host, target, screen.accept, { [field.param]: typed });
    return Boolean(typed);
  }
  if (choice === "Show Files") {
    await host.diffs.showEdits(edits);
    // A dialog would cover the files.
    choice = await vscode.window.showInformationMessage(question, yes);
  }
  if (choice === yes) await accept(host, target, screen.accept);
  return choice === yes;
}

/** What a preview leads to may wait for a turn to end, so it can be cancelled. */
export async function accept(host: Host, target: Target, action: Action, typed?: object): Promise<void> {
  report(action, (await host.sidecar.cancellable(...requestFor(action, target, typed))) as Shown);
}

function report({ done }: Action, { outcome }: Shown): void {
  if (outcome) tell(sectionsText(outcome));
  else if (done) acknowledge(done);
}
