import * as vscode from "vscode";
import type { Need } from "../../../shared/protocol/protocol";
import { exact } from "../../panel/text/safe";
import type { ProjectNeed } from "../projects";
import { needLine } from "../words/needs";
import { brief, withoutIcons, withoutLinks } from "../words/plain";
import { paragraphs } from "../words/previews";
import { acknowledge, ask, tell, titled, type Host } from "./host";

export async function approve(host: Host): Promise<void> {
  const item = await pickGate(host);
  if (!item) return;
  const { from, action = "", text } = item.need;
  const choice = await ask(
    titled(host, `Let ${brief(from)} run this?`, item.project),
    paragraphs(exact(action), `Its reason: ${brief(text, 600)}`),
    "Approve",
    "Approve for This Run",
  );
  if (choice) await approveShown(host, item, choice === "Approve for This Run");
}

/** Approves a gate whose whole action the user has just seen. */
export async function approveShown({ sidecar }: Host, item: ProjectNeed, forRun = false): Promise<void> {
  await sidecar.request("autodev/approve", { ...idOf(item), forRun });
  acknowledge("Approved");
}

export async function deny(host: Host, given?: ProjectNeed): Promise<void> {
  const item = given ?? (await pickGate(host));
  const reason = item && (await reply(host, item, "Deny Gate", "Reason (optional)"));
  if (!item || reason === undefined) return;
  await host.sidecar.request("autodev/deny", { ...idOf(item), reason });
  acknowledge("Denied");
}

export async function answer(host: Host, given?: ProjectNeed): Promise<void> {
  const isOpen = ({ kind, answered }: Need) => kind === "question" || (kind === "notice" && !answered);
  const item = given ?? (await pick(host, isOpen, "No question or notice waits for an answer."));
  const text = item && (await reply(host, item, "Answer", "Your answer"));
  if (!item || !text?.trim()) return;
  await host.sidecar.request("autodev/answer", { ...idOf(item), text });
  acknowledge("Answered");
}

export async function hold(host: Host): Promise<void> {
  const item = await pick(
    host,
    ({ kind, pinned }) => kind === "notice" && !pinned,
    "There is no notice to hold for.",
  );
  if (!item) return;
  await host.sidecar.request("autodev/hold", idOf(item));
  acknowledge("The browser tools are held");
}

export async function release(host: Host): Promise<void> {
  const item = await pick(host, ({ holds }) => Boolean(holds), "No notice holds the browser tools.");
  if (!item) return;
  await host.sidecar.request("autodev/release", idOf(item));
  acknowledge("Released");
}

export async function show({ projects }: Host, { project }: ProjectNeed): Promise<void> {
  await projects.choose(project);
  await vscode.commands.executeCommand("autodev.thread.focus");
}

function idOf({ project, need }: ProjectNeed) {
  return { root: project.root, id: need.id };
}

function pickGate(host: Host): Promise<ProjectNeed | undefined> {
  return pick(host, ({ kind }) => kind === "gate", "No gate is open.");
}

async function pick(
  { projects }: Host,
  fits: (need: Need) => boolean,
  none: string,
): Promise<ProjectNeed | undefined> {
  const items = projects.needs.filter(({ need }) => fits(need));
  if (items.length === 0) tell(none);
  if (items.length < 2) return items[0];
  return vscode.window.showQuickPick(
    items.map((item) => ({
      ...item,
      label: withoutIcons(needLine(item.need)),
      description: withoutIcons(item.project.name),
    })),
  );
}

function reply(host: Host, { project, need }: ProjectNeed, title: string, placeHolder: string) {
  return vscode.window.showInputBox({
    title: titled(host, title, project),
    prompt: withoutLinks(needLine(need)),
    placeHolder,
    ignoreFocusOut: true,
  });
}
