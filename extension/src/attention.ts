import * as vscode from "vscode";
import type { Action, Card } from "../../shared/protocol/protocol";
import { named } from "../panel/state/run";
import { Disposable } from "./disposable";
import { homeOf, isListing, runName, targetOf, type Projects, type ProjectNeed } from "./projects";
import type { ThreadView } from "./view";
import { needLine, needsCount, optionsThatFit, showsWholeAction } from "./words/needs";
import { brief, withoutIcons, withoutLinks } from "./words/plain";

/** A press this soon after another may have hit a notification that has just taken the other's place. */
const readingMs = 1500;

interface Choice {
  title: string;
  command: string;
  /** The command that asks again, for a button that would settle its need at once. */
  ifHasty?: string;
  option?: Action;
}

/** Draws the user to what needs them: a badge, and a notification unless the view shows it. */
export class Attention extends Disposable {
  // A webview view can have no badge until it is first opened, so an unseen view beside it wears one.
  private readonly badge = this.own(
    vscode.window.createTreeView("autodev.badge", {
      treeDataProvider: { getChildren: () => [], getTreeItem: (item: vscode.TreeItem) => item },
    }),
  );
  private known = new Set<string>();
  private lastPress = 0;

  constructor(
    private readonly projects: Projects,
    private readonly view: ThreadView,
  ) {
    super();
    projects.onDidChange(() => this.update());
  }

  private update(): void {
    const { needs } = this.projects;
    this.badge.badge =
      needs.length > 0 ? { value: needs.length, tooltip: needsCount(needs.length) } : undefined;
    for (const item of needs) {
      // A change to confirm is usually the user's own edit, which has a code lens.
      if (item.card.kind === "confirm" || this.known.has(keyOf(item))) continue;
      if (!this.isInSight(item)) void this.notify(item);
    }
    this.known = new Set(needs.map(keyOf));
  }

  private isInSight({ project, target }: ProjectNeed): boolean {
    const shown = this.projects.current;
    if (!this.view.isVisible || !shown || homeOf(project) !== homeOf(shown)) return false;
    return isListing(shown) || target.run === targetOf(shown).run;
  }

  private async notify(item: ProjectNeed): Promise<void> {
    const { project, card } = item;
    const place = this.projects.all.length > 1 ? `${project.name}: ` : "";
    const goal = runName(project, item.target);
    const run = goal ? `“${brief(goal, 40)}”: ` : "";
    const showMessage =
      card.kind === "notice" ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
    const key = keyOf(item);
    const choice = await showMessage(withoutLinks(place + run + needLine(card)), ...choicesFor(card));
    if (!choice) return;
    const command = (Date.now() - this.lastPress < readingMs && choice.ifHasty) || choice.command;
    this.lastPress = Date.now();
    // An extension cannot take a notification back, so it can outlive its need.
    if (this.known.has(key))
      await vscode.commands.executeCommand(`autodev.${command}`, { ...item, option: choice.option });
    else void vscode.window.showInformationMessage("That has already been answered.");
  }
}

function choicesFor(card: Card): Choice[] {
  const has = (name: string) => named(card.actions, name);
  const choices: Choice[] = [];
  for (const option of optionsThatFit(card))
    choices.push({ title: withoutIcons(option.label), command: "choose", ifHasty: "answer", option });
  // Options leave no room for Dismiss.
  const hasRoom = choices.length === 0;
  if (has("approve") && showsWholeAction(card))
    choices.push({ title: "Approve", command: "approveShown", ifHasty: "approve" });
  if (has("deny")) choices.push({ title: "Deny…", command: "deny" });
  if (has("answer")) choices.push({ title: "Answer…", command: "answer" });
  if (has("dismiss") && hasRoom) choices.push({ title: "Dismiss", command: "dismiss" });
  return [...choices, { title: "Show", command: "show" }];
}

/** Ids begin again with each run. */
function keyOf({ project, target, card }: ProjectNeed): string {
  return JSON.stringify([homeOf(project), target.run, card.id]);
}
