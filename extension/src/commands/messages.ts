import { relative, sep } from "node:path";
import * as vscode from "vscode";
import type { RunRow, Target } from "../../../shared/protocol/protocol";
import { parseMessage } from "../../panel/state/address";
import { pageOf, pinnedBy } from "../../panel/state/page";
import { sideAt } from "../diffs";
import { targetOf, type Project } from "../projects";
import { withoutLinks } from "../words/plain";
import { selectionMessage } from "../words/selection";
import { acknowledge, currentProject, reporting, titled, type Host } from "./host";
import { ensureRunShown } from "./runs";
import { askForText } from "./typed";

const draftOf = ({ root, page }: Project) => `message ${root} ${pinnedBy(page)}`;

export async function sendMessage(host: Host): Promise<void> {
  const project = currentProject(host);
  const target = targetOf(project);
  const options = {
    title: titled(host, "Send Message"),
    placeHolder: "Message the team, or @name for one participant",
  };
  await askForText(draftOf(project), options, async (typed) => {
    if (typed.trim()) await send(host, target, typed, (text) => text);
  });
}

export async function sendSelection(host: Host): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const selections = editor?.selections.filter(({ isEmpty }) => !isEmpty) ?? [];
  if (!editor || selections.length === 0) throw new Error("select some text in a file first");
  const { document } = editor;
  if (!(await showRunOf(host, document))) return;
  const { project, path, copy } = originOf(host, document);
  const target = targetOf(project);
  const source = { path, copy, language: document.languageId };
  const excerpts = selections
    .toSorted((a, b) => a.start.line - b.start.line || a.start.character - b.start.character)
    .map((selection) => ({
      firstLine: selection.start.line + 1,
      // A selection of whole lines ends at the start of the next.
      lastLine: selection.end.line + (selection.end.character === 0 ? 0 : 1),
      text: document.getText(selection),
    }));
  const options = {
    title: titled(host, "Send Selection", project),
    prompt: withoutLinks(`The selected lines of ${path} go with it${copy ? `, ${copy}` : ""}.`),
    placeHolder: "Say something about the selection (optional)",
  };
  await askForText(draftOf(project), options, (typed) =>
    send(host, target, typed, (text) => selectionMessage(text, source, excerpts)),
  );
}

/** A diff, or a file in a worktree, is of one run. Resolves to whether a run is on show. */
async function showRunOf(host: Host, document: vscode.TextDocument): Promise<boolean> {
  const isOwner = ({ id }: RunRow) =>
    id === sideAt(document.uri)?.run || document.fileName.split(sep).includes(id);
  const owner = host.projects.all.find(({ list }) => list?.several && list.runs.some(isOwner));
  if (owner) await host.projects.turn(owner, pageOf(owner.list, owner.list?.runs.find(isOwner)?.id));
  return ensureRunShown(host, originOf(host, document).project);
}

/** Whose file a document is, its path as that team knows it, and which copy it is if not theirs. */
function originOf(
  host: Host,
  { uri, fileName, isDirty }: vscode.TextDocument,
): { project: Project; path: string; copy?: string } {
  const { all } = host.projects;
  const side = sideAt(uri);
  if (side) {
    const project = all.find(({ root }) => root === side.root) ?? currentProject(host);
    return { project, path: uri.path.slice(1), copy: `as it was ${side.when ?? "at a checkpoint"}` };
  }
  // The left side of git's diff has the file's own path, under another scheme.
  const holder = host.projects.holding(uri.with({ scheme: "file", query: "" }));
  const isOnDisk = uri.scheme === "file";
  const isApart = holder?.view?.worktree ?? holder?.view?.swarm;
  const copy = [
    isOnDisk ? isApart && "in my own checkout" : "in another version than the one on disk",
    isOnDisk && isDirty && "with unsaved edits",
  ];
  // Worktrees are in the run's folder. Their whole path says which is meant.
  const owner = holder ?? all.find(({ view }) => view && fileName.startsWith(view.dir + sep));
  return {
    project: owner ?? currentProject(host),
    path: holder ? relative(holder.view?.root ?? holder.root, fileName).replaceAll(sep, "/") : fileName,
    copy: copy.filter(Boolean).join(", "),
  };
}

async function send(
  host: Host,
  { root, run }: Target,
  typed: string,
  compose: (text: string) => string,
): Promise<void> {
  const { to, text } = parseMessage(typed);
  const receipt = await host.sidecar.request("autodev/send", { root, run, to, text: compose(text) });
  const queued = `Message queued. ${receipt.waits ?? ""}`.trim();
  if (!receipt.waits || receipt.launched) return acknowledge(queued);
  // The command ends without waiting for a notification that may never be answered.
  void reporting(async () => {
    if (await vscode.window.showInformationMessage(withoutLinks(queued), "Send Now"))
      await host.sidecar.request("autodev/sendNow", { root, run, id: receipt.request.id });
  });
}
