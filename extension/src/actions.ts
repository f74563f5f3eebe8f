import { resolve } from "node:path";
import * as vscode from "vscode";
import { isWebLink } from "../panel/text/paths";
import type { HostAction } from "../panel/transport";
import type { Host } from "./commands/host";

/** Does what the panel asks for. Its paths and links come from agents. */
export async function act({ diffs, projects }: Host, action: HostAction): Promise<void> {
  switch (action.kind) {
    case "showPage": {
      const project = projects.all.find(({ root }) => root === action.root);
      return project && projects.turn(project, action.page);
    }
    case "openFile":
      return openFile(resolve(action.root, action.path), action.line);
    case "openDiff":
      return diffs.showTurn(action, action.path);
    case "openTeamDiff":
      return diffs.showTeams(action, action.file);
    case "openLink":
      if (isWebLink(action.url)) await vscode.env.openExternal(vscode.Uri.parse(action.url, true));
      return;
    case "runDemo":
      return projects.startDemo();
    case "endDemo":
      return projects.endDemo();
  }
}

async function openFile(path: string, line: number | undefined): Promise<void> {
  const uri = vscode.Uri.file(path);
  await vscode.workspace.fs.stat(uri).then(undefined, () => {
    throw new Error(`there is no file at ${path}`);
  });
  const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
  await vscode.commands.executeCommand("vscode.open", uri, { selection });
}
