import { posix } from "node:path";
import * as vscode from "vscode";
import type { DiffParams, Edit, FileDiff, FileParams, Target } from "../../shared/protocol/protocol";
import { Disposable } from "./disposable";
import type { Sidecar } from "./sidecar";
import { diffNotes } from "./words/notes";
import { withoutLinks } from "./words/plain";

const checkpointScheme = "autodev-checkpoint";
const editScheme = "autodev-edit";

/** One side of a diff. `when` completes "the file as it was …". */
type Side = FileParams & { when?: string };

export function sideAt({ scheme, query }: vscode.Uri): Side | undefined {
  return scheme === checkpointScheme && query ? (JSON.parse(query) as Side) : undefined;
}

/** A file before and after `what` changed it. */
function sidesOf(file: FileDiff, where: Target & { lane?: string }, what: string) {
  return (["before", "after"] as const).map((when) => {
    const query = file[when] && JSON.stringify({ ...where, ...file[when], when: `${when} ${what}` });
    return vscode.Uri.from({ scheme: checkpointScheme, path: `/${file.path}`, query });
  });
}

/** Opens VS Code's own diff editor on what a turn changed, or on what waits to be confirmed. */
export class Diffs extends Disposable {
  private readonly editTexts = new Map<string, string>();

  constructor(private readonly sidecar: Sidecar) {
    super();
    this.own(
      vscode.workspace.registerFileSystemProvider(checkpointScheme, new CheckpointFiles(sidecar), {
        isReadonly: true,
        isCaseSensitive: true,
      }),
      vscode.workspace.registerTextDocumentContentProvider(editScheme, {
        provideTextDocumentContent: ({ query }) => this.editTexts.get(query),
      }),
      vscode.workspace.onDidCloseTextDocument(
        ({ uri }) => uri.scheme === editScheme && this.editTexts.delete(uri.query),
      ),
    );
  }

  /** Shows one file of the turn, or with no path all of them. */
  async showTurn({ root, run, lane, seq, credited }: DiffParams, path?: string): Promise<void> {
    const where = { root, run, lane };
    // Notes come only with patches.
    const { files } = await this.sidecar.request("autodev/diff", { ...where, seq, credited, patch: true });
    const notes = diffNotes(files.filter((file) => path === undefined || file.path === path));
    if (notes) void vscode.window.showInformationMessage(withoutLinks(notes));
    const post = `post ${seq}${lane ? ` of lane ${lane}` : ""}`;
    if (path === undefined) {
      const sides = files.map((file) => {
        const [before, after] = sidesOf(file, where, post);
        return [file.after ? after : before, file.before && before, file.after && after];
      });
      return vscode.commands.executeCommand("vscode.changes", `Changes in #${seq}`, sides);
    }
    const file = files.find((file) => file.path === path);
    if (!file) throw new Error(`checkpoint ${seq} holds no change to ${path}`);
    const title = `${posix.basename(path)} (${lane ? `${lane} ` : ""}#${seq})`;
    return vscode.commands.executeCommand("vscode.diff", ...sidesOf(file, where, post), title);
  }

  /** Shows one file of the team's whole change. */
  async showTeams({ root, run }: Target, file: FileDiff): Promise<void> {
    const sides = sidesOf(file, { root, run }, "the team's change");
    const title = `${posix.basename(file.path)} (the team's change)`;
    await vscode.commands.executeCommand("vscode.diff", ...sides, title);
  }

  async showEdits(edits: Edit[]): Promise<void> {
    const side = (path: string, text: string) => {
      const query = crypto.randomUUID();
      this.editTexts.set(query, text);
      return vscode.Uri.from({ scheme: editScheme, path: `/${path}`, query });
    };
    const sides = edits.map(({ path, before, after }) => {
      const now = side(path, after);
      return [now, side(path, before), now];
    });
    await vscode.commands.executeCommand("vscode.changes", "Changes to Confirm", sides);
  }
}

/** Serves bytes, not text, so that the editor handles encodings and images as it does on disk. */
class CheckpointFiles implements vscode.FileSystemProvider {
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;

  constructor(private readonly sidecar: Sidecar) {}

  /** A URI with no query is the empty side of an added or deleted file. */
  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const side = sideAt(uri);
    if (!side) return new Uint8Array();
    const { data = "", omitted } = await this.sidecar.request("autodev/fileContent", side);
    if (omitted === "large") throw vscode.FileSystemError.Unavailable("The file is too large to compare.");
    return Buffer.from(data, "base64");
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: (await this.readFile(uri)).length };
  }

  watch = () => vscode.Disposable.from();
  readDirectory = refuse;
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
