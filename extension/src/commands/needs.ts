import * as vscode from "vscode";
import type { Action } from "../../../shared/protocol/protocol";
import { pageOf } from "../../panel/state/page";
import { named } from "../../panel/state/run";
import { facts as dotted } from "../../panel/text/figures";
import { exact } from "../../panel/text/safe";
import { runName, type ProjectNeed } from "../projects";
import { needLine } from "../words/needs";
import { brief, withoutIcons, withoutLinks } from "../words/plain";
import { ask, tell, titled, type Host } from "./host";
import { perform } from "./perform";
import { askForText, type Use } from "./typed";

export async function approve(host: Host, given?: ProjectNeed): Promise<void> {
  const item = given ?? (await pick(host, "approve", "No gate is open."));
  if (!item) return;
  const { from, action = "", text, facts = [], isGrant, repeats } = item.card;
  const wider = [...(isGrant ? ["Approve and Keep"] : []), ...(repeats ? ["Approve for This Run"] : [])];
  const told = (isUrgent: boolean) =>
    facts.filter(({ tone }) => (tone === "urgent") === isUrgent).map((fact) => brief(fact.text, 600));
  const choice = await ask(
    titled(host, `Let ${brief(from)} ${repeats ? "run" : "have"} this?`, item.project, item.target),
    // A dialog shows only the start of a long text, so warnings come first.
    [...told(true), exact(action), ...told(false), `Its reason: ${brief(text, 600)}`].join("\n\n"),
    "Approve",
    ...wider,
  );
  if (choice === "Approve and Keep") await settle(host, item, "keep");
  else if (choice) await settle(host, item, "approve", { forRun: choice !== "Approve" });
}

/** Approves a gate whose whole action the user has just seen. */
export function approveShown(host: Host, item: ProjectNeed): Promise<void> {
  return settle(host, item, "approve");
}

export async function deny(host: Host, given?: ProjectNeed): Promise<void> {
  const item = given ?? (await pick(host, "deny", "No gate is open."));
  if (item)
    await reply(host, item, "Deny Gate", "Reason (optional)", (reason) =>
      settle(host, item, "deny", { reason }),
    );
}

export async function answer(host: Host, given?: ProjectNeed): Promise<void> {
  const item = given ?? (await pick(host, "answer", "No question or notice waits for an answer."));
  if (!item) return;
  const picked = await pickOption(host, item);
  if (picked?.option) await choose(host, { ...item, option: picked.option });
  else if (picked)
    await reply(host, item, "Answer", "Your answer", async (text) => {
      if (text.trim()) await settle(host, item, "answer", { text });
    });
}

/** Answers with one of a question's options. */
export async function choose(
  host: Host,
  { target, option }: ProjectNeed & { option: Action },
): Promise<void> {
  await perform(host, target, option);
}

/** With no option, the user is to type an answer. Undefined if they backed out. */
async function pickOption(host: Host, item: ProjectNeed): Promise<{ option?: Action } | undefined> {
  const { project, target, card } = item;
  if (!card.choices) return {};
  await showIfCut(host, item);
  return vscode.window.showQuickPick<vscode.QuickPickItem & { option?: Action }>(
    [
      ...card.choices.map((option) => ({ label: withoutIcons(option.label), option })),
      { label: "$(edit) Another answer…" },
    ],
    { title: titled(host, "Answer", project, target), placeHolder: needLine(card), ignoreFocusOut: true },
  );
}

export async function dismiss(host: Host, given?: ProjectNeed): Promise<void> {
  await settle(host, given ?? (await pick(host, "dismiss", "No notice is open.")), "dismiss");
}

export async function hold(host: Host): Promise<void> {
  await settle(host, await pick(host, "hold", "There is no notice to hold for."), "hold");
}

export async function release(host: Host): Promise<void> {
  await settle(host, await pick(host, "release", "No notice holds the browser tools."), "release");
}

export async function show({ projects }: Host, { project, target }: ProjectNeed): Promise<void> {
  await projects.choose(project);
  await projects.turn(project, pageOf(project.list, target.run));
  await vscode.commands.executeCommand("autodev.thread.focus");
}

async function settle(host: Host, item: ProjectNeed | undefined, name: string, typed?: object) {
  const action = item && named(item.card.actions, name);
  if (action) await perform(host, item.target, action, typed);
}

/** Finds the need that has the action `name`, and asks if several do. */
async function pick({ projects }: Host, name: string, none: string): Promise<ProjectNeed | undefined> {
  const items = projects.needs.filter(({ card }) => named(card.actions, name));
  if (items.length === 0) tell(none);
  if (items.length < 2) return items[0];
  return vscode.window.showQuickPick(
    items.map((item) => ({
      ...item,
      label: withoutIcons(needLine(item.card)),
      description: withoutIcons(dotted(item.project.name, brief(runName(item.project, item.target) ?? ""))),
    })),
  );
}

/** Opens the view on a need whose text does not fit on a line, and reports whether it did. */
async function showIfCut({ projects }: Host, { project, target, card }: ProjectNeed): Promise<boolean> {
  if (!needLine(card).endsWith("…")) return false;
  await projects.choose(project);
  await projects.turn(project, pageOf(project.list, target.run));
  await vscode.commands.executeCommand("autodev.thread.focus", { preserveFocus: true });
  return true;
}

async function reply(host: Host, item: ProjectNeed, title: string, placeHolder: string, use: Use) {
  const { project, target, card } = item;
  const line = needLine(card);
  const isCut = await showIfCut(host, item);
  const prompt = withoutLinks(isCut ? `${line} The rest is in the AutoDev view.` : line);
  const options = { title: titled(host, title, project, target), prompt, placeHolder };
  return askForText(`reply ${card.digest}`, options, use);
}
