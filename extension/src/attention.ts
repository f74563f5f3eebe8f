import * as vscode from "vscode";
import type { Action } from "../../shared/protocol/protocol";
import { named } from "../panel/state/run";
import { Disposable } from "./disposable";
import {
  homeOf,
  isListing,
  runName,
  targetOf,
  type Project,
  type Projects,
  type ProjectNeed,
} from "./projects";
import type { ThreadView } from "./view";
import { needLine, needsCount, optionsThatFit, showsWholeAction } from "./words/needs";
import { brief, withoutIcons, withoutLinks } from "./words/plain";

/** A press this soon after another may have hit a notification that has just taken the other's place. */
const readingMs = 1500;

interface Choice {
  name: string;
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
    this.own(projects.onDidChange(() => this.update()));
  }

  private update(): void {
    const { needs, current } = this.projects;
    this.badge.badge =
      needs.length > 0 ? { value: needs.length, tooltip: needsCount(needs.length) } : undefined;
    for (const item of needs) {
      const isInSight = this.view.isVisible && current && shows(current, item);
      // A change to confirm is usually the user's own edit, which has a code lens.
      if (!this.known.has(keyOf(item)) && !isInSight && item.card.kind !== "confirm") void this.notify(item);
    }
    this.known = new Set(needs.map(keyOf));
  }

  private async notify(item: ProjectNeed): Promise<void> {
    const { project, card } = item;
    const commands = [
      showsWholeAction(card) && {
        name: "approve",
        title: "Approve",
        command: "autodev.approveShown",
        ifHasty: "autodev.approve",
      },
      { name: "deny", title: "Deny…", command: "autodev.deny" },
      { name: "answer", title: "Answer…", command: "autodev.answer" },
      { name: "dismiss", title: "Dismiss", command: "autodev.dismiss" },
    ].flatMap((choice) => (choice && named(card.actions, choice.name) ? [choice] : []));
    const options = optionsThatFit(card).map((option) => ({
      name: "choose",
      title: withoutIcons(option.label),
      command: "autodev.choose",
      ifHasty: "autodev.answer",
      option,
    }));
    // Options leave no room for Dismiss.
    const choices = [...options, ...commands.filter(({ name }) => options.length === 0 || name === "answer")];
    const place = this.projects.all.length > 1 ? `${project.name}: ` : "";
    const goal = runName(project, item.target);
    const run = goal ? `“${brief(goal, 40)}”: ` : "";
    const showMessage =
      card.kind === "notice" ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
    const key = keyOf(item);
    const choice = await showMessage<Choice>(withoutLinks(place + run + needLine(card)), ...choices, {
      name: "show",
      title: "Show",
      command: "autodev.show",
    });
    if (!choice) return;
    const askingAgain = Date.now() - this.lastPress < readingMs ? choice.ifHasty : undefined;
    this.lastPress = Date.now();
    // An extension cannot take a notification back, so it can outlive its need.
    if (this.known.has(key))
      await vscode.commands.executeCommand(askingAgain ?? choice.command, { ...item, option: choice.option });
    else void vscode.window.showInformationMessage("That has already been answered.");
  }
}

function shows(shown: Project, { project, target }: ProjectNeed): boolean {
  return homeOf(project) === homeOf(shown) && (isListing(shown) || target.run === targetOf(shown).run);
}

/** Ids begin again with each run. */
function keyOf({ project, target, card }: ProjectNeed): string {
  return JSON.stringify([homeOf(project), target.run, card.id]);
}
