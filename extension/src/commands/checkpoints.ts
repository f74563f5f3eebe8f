import * as vscode from "vscode";
import type { RestoreTarget, Target } from "../../../shared/protocol/protocol";
import { count, dayAndClock, facts } from "../../panel/text/figures";
import { targetOf } from "../projects";
import { brief, withoutIcons } from "../words/plain";
import { currentProject, tell, titled, type Host } from "./host";
import { review } from "./perform";

export async function showChanges(host: Host): Promise<void> {
  const target = targetOf(currentProject(host));
  const seq = await pickCheckpoint(host, target, "Show a Turn's Changes", 1);
  if (seq !== undefined) await host.diffs.showTurn({ ...target, seq });
}

export async function restore(host: Host): Promise<void> {
  const target = targetOf(currentProject(host));
  const seq = await pickCheckpoint(host, target, "Restore Checkpoint");
  if (seq === undefined || !(await bringBack(host, target, { seq }))) return;
  if (await vscode.window.showInformationMessage("The files are restored, and the run is paused.", "Undo")) {
    await undoRestore(host, target);
  }
}

export async function undoRestore(host: Host, target = targetOf(currentProject(host))): Promise<void> {
  await bringBack(host, target, { seq: 0, undo: true });
}

async function bringBack(host: Host, target: Target, to: RestoreTarget): Promise<boolean> {
  const { screen } = await host.sidecar.request("autodev/restorePreview", { ...target, ...to });
  return review(host, target, screen);
}

/** Offers those from the post `earliest` on. */
async function pickCheckpoint(host: Host, target: Target, title: string, earliest = 0) {
  const all = await host.sidecar.request("autodev/checkpoints", target);
  const items = all
    .filter(({ seq }) => seq >= earliest)
    .reverse()
    .map(({ seq, ts, from, text, changed, damaged }) => ({
      seq,
      label: seq === 0 ? "The run's start" : withoutIcons(`#${seq} ${brief(text, 80)}`),
      description: facts(
        seq > 0 && from,
        damaged ? "damaged" : seq > 0 && count(changed, "file"),
        dayAndClock(ts, Date.now()),
      ),
    }));
  if (items.length === 0) return void tell("There is no checkpoint yet.");
  return (await vscode.window.showQuickPick(items, { title: titled(host, title) }))?.seq;
}
