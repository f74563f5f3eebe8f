import * as vscode from "vscode";
import type { Checkpoint, RestoreTarget } from "../../../shared/protocol/protocol";
import { clock, count, facts } from "../../panel/text/figures";
import { brief, withoutIcons } from "../words/plain";
import { restoreText } from "../words/previews";
import { acknowledge, ask, currentProject, tell, titled, type Host } from "./host";

export async function showChanges(host: Host): Promise<void> {
  const { root } = currentProject(host);
  const seq = await pickCheckpoint(host, "Show a Turn's Changes", ({ seq }) => seq > 0);
  if (seq !== undefined) await host.diffs.showTurn({ root, seq });
}

export async function restore(host: Host): Promise<void> {
  const { root } = currentProject(host);
  const seq = await pickCheckpoint(host, "Restore Checkpoint", () => true);
  if (seq === undefined) return;
  const question = `Put the files back as they were at ${seq === 0 ? "the run's start" : `#${seq}`}?`;
  if (!(await bringBack(host, root, { seq }, question, "Restore"))) return;
  if (await vscode.window.showInformationMessage("The files are restored, and the run is paused.", "Undo")) {
    await undoRestore(host, root);
  }
}

export async function undoRestore(host: Host, root = currentProject(host).root): Promise<void> {
  const question = "Put the files back as they were before the last restore?";
  if (await bringBack(host, root, { seq: 0, undo: true }, question, "Undo Restore"))
    acknowledge("The restore is undone");
}

async function bringBack(host: Host, root: string, target: RestoreTarget, question: string, yes: string) {
  const preview = await host.sidecar.request("autodev/restorePreview", { root, ...target });
  if (preview.changes.length === 0 && !preview.interrupted) {
    tell("The files are already like that.");
    return false;
  }
  if (!(await ask(titled(host, question), restoreText(preview), yes))) return false;
  const title = preview.live ? "Restoring when this turn ends" : "Restoring";
  const { restored } = await host.sidecar.cancellable(
    "autodev/restore",
    { root, ...target, digest: preview.digest },
    title,
  );
  return restored;
}

async function pickCheckpoint(host: Host, title: string, fits: (checkpoint: Checkpoint) => boolean) {
  const all = await host.sidecar.request("autodev/checkpoints", { root: currentProject(host).root });
  const items = all
    .filter(fits)
    .reverse()
    .map(({ seq, ts, from, text, changed, damaged }) => ({
      seq,
      label: seq === 0 ? "The run's start" : withoutIcons(`#${seq} ${brief(text, 80)}`),
      description: facts(seq > 0 && from, damaged ? "damaged" : seq > 0 && count(changed, "file"), clock(ts)),
    }));
  if (items.length === 0) return void tell("There is no checkpoint yet.");
  return (await vscode.window.showQuickPick(items, { title: titled(host, title) }))?.seq;
}
