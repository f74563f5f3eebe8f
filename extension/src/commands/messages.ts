import { relative, sep } from "node:path";
import * as vscode from "vscode";
import type { Target } from "../../../shared/protocol/protocol";
import { parseMessage } from "../../panel/state/address";
import { targetOf } from "../projects";
import { withoutLinks } from "../words/plain";
import { selectionMessage } from "../words/selection";
import { acknowledge, currentProject, titled, type Host } from "./host";

/** By root, what the sidecar refused, so that it need not be typed again. */
const unsent = new Map<string, string>();

export async function sendMessage(host: Host): Promise<void> {
  const target = targetOf(currentProject(host));
  const typed = await vscode.window.showInputBox({
    title: titled(host, "Send Message"),
    placeHolder: "Message the team, or @name for one participant",
    value: unsent.get(target.root),
    ignoreFocusOut: true,
  });
  if (typed?.trim()) await send(host, target, typed, (text) => text);
}

export async function sendSelection(host: Host): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selection.isEmpty) throw new Error("select some text in a file first");
  const { document, selection } = editor;
  const holder = host.projects.holding(document.uri);
  const project = holder ?? currentProject(host);
  const target = targetOf(project);
  const excerpt = {
    path: holder
      ? relative(holder.view?.root ?? holder.root, document.fileName).replaceAll(sep, "/")
      : document.fileName,
    firstLine: selection.start.line + 1,
    // A selection of whole lines ends at the start of the next.
    lastLine: selection.end.line + (selection.end.character === 0 ? 0 : 1),
    language: document.languageId,
    text: document.getText(selection),
  };
  const typed = await vscode.window.showInputBox({
    title: titled(host, "Send Selection", project),
    prompt: withoutLinks(`The selected lines of ${excerpt.path} go with it.`),
    placeHolder: "Say something about the selection (optional)",
    value: unsent.get(target.root),
    ignoreFocusOut: true,
  });
  if (typed !== undefined) await send(host, target, typed, (text) => selectionMessage(text, excerpt));
}

async function send(
  host: Host,
  { root, run }: Target,
  typed: string,
  compose: (text: string) => string,
): Promise<void> {
  const { to, text } = parseMessage(typed);
  unsent.set(root, typed);
  await host.sidecar.request("autodev/send", { root, run, to, text: compose(text) });
  unsent.delete(root);
  acknowledge("Message sent");
}
