// The commands that settle what needs the user. Each export is one, by its name.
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

export const approve = onNeed("approve", "No gate is open.", askToApprove);
export const deny = onNeed("deny", "No gate is open.", askToDeny);
export const answer = onNeed("answer", "No question or notice waits for an answer.", askForAnswer);
export const dismiss = onNeed("dismiss", "No notice is open.");
export const hold = onNeed("hold", "There is no notice to hold for.");
export const release = onNeed("release", "No notice holds the browser tools.");

/** The command of a need's action. Unless it is given a need, it finds the one with that action, and asks if several do. */
function onNeed(
  name: string,
  none: string,
  work = (host: Host, item: ProjectNeed) => settle(host, item, name),
) {
  return async (host: Host, given?: ProjectNeed): Promise<void> => {
    const items = given ? [given] : host.projects.needs.filter(({ card }) => named(card.actions, name));
    if (items.length === 0) return tell(none);
    const item = items.length > 1 ? await vscode.window.showQuickPick(items.map(labelled)) : items[0];
    if (item) await work(host, item);
  };
}

function labelled(item: ProjectNeed) {
  const description = dotted(item.project.name, brief(runName(item.project, item.target) ?? ""));
  return { ...item, label: withoutIcons(needLine(item.card)), description: withoutIcons(description) };
}

async function askToApprove(host: Host, item: ProjectNeed): Promise<void> {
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

function askToDeny(host: Host, item: ProjectNeed): Promise<void> {
  return reply(host, item, "Deny Gate", "Reason (optional)", (reason) =>
    settle(host, item, "deny", { reason }),
  );
}

async function askForAnswer(host: Host, item: ProjectNeed): Promise<void> {
  const picked = await pickOption(host, item);
  if (picked?.option) await perform(host, item.target, picked.option);
  else if (picked)
    await reply(host, item, "Answer", "Your answer", async (text) => {
      if (text.trim()) await settle(host, item, "answer", { text });
    });
}

/** Answers with one of a question's options. */
export function choose(host: Host, { target, option }: ProjectNeed & { option: Action }): Promise<void> {
  return perform(host, target, option);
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

export async function show({ projects }: Host, { project, target }: ProjectNeed, preserveFocus = false) {
  await projects.choose(project);
  await projects.turn(project, pageOf(project.list, target.run));
  await vscode.commands.executeCommand("autodev.thread.focus", { preserveFocus });
}

async function settle(host: Host, { target, card }: ProjectNeed, name: string, typed?: object) {
  const action = named(card.actions, name);
  if (action) await perform(host, target, action, typed);
}

/** Opens the view on a need whose text does not fit on a line, and reports whether it did. */
async function showIfCut(host: Host, item: ProjectNeed): Promise<boolean> {
  const isCut = needLine(item.card).endsWith("…");
  if (isCut) await show(host, item, true);
  return isCut;
}

async function reply(host: Host, item: ProjectNeed, title: string, placeHolder: string, use: Use) {
  const { project, target, card } = item;
  const line = needLine(card);
  const isCut = await showIfCut(host, item);
  const prompt = withoutLinks(isCut ? `${line} The rest is in the AutoDev view.` : line);
  const options = { title: titled(host, title, project, target), prompt, placeHolder };
  return askForText(`reply ${card.digest}`, options, use);
}
