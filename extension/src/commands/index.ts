import * as vscode from "vscode";
import { messageOf } from "../../panel/state/problem";
import { wasCancelled } from "../sidecar";
import { withoutLinks } from "../words/plain";
import { restore, showChanges, undoRestore } from "./checkpoints";
import { chooseFolder, pauseAt, resume, runDemo } from "./controls";
import { currentProject, type Host } from "./host";
import { sendMessage, sendSelection } from "./messages";
import { answer, approve, approveShown, deny, dismiss, hold, release, show } from "./needs";
import { performNamed } from "./perform";
import { confirm, start, startWithGoal } from "./start";

type Command = (host: Host, argument: never) => Promise<void> | void;

/** The commands that need more than the sidecar's action of the same name. Each is `autodev.<key>`. */
const commands: Record<string, Command> = {
  sendMessage,
  sendSelection,
  start,
  startWithGoal,
  confirm,
  pauseAt,
  resume,
  approve,
  approveShown,
  deny,
  answer,
  dismiss,
  hold,
  release,
  show,
  showChanges,
  showReview: ({ view }) => view.showReview(),
  showReport: (host) => host.reports.show(currentProject(host).root),
  restore,
  undoRestore: (host) => undoRestore(host),
  chooseFolder,
  runDemo,
  endDemo: ({ projects }) => projects.endDemo(),
  restartSidecar: ({ sidecar }) => sidecar.restart(),
  showLog: ({ sidecar }) => sidecar.log.show(),
};

export function registerCommands(
  host: Host,
  { packageJSON }: vscode.Extension<unknown>,
): vscode.Disposable[] {
  const { contributes } = packageJSON as { contributes: { commands: { command: string }[] } };
  const inPalette = contributes.commands.map(({ command }) => command.replace("autodev.", ""));
  return [...new Set([...Object.keys(commands), ...inPalette])].map((name) =>
    vscode.commands.registerCommand(`autodev.${name}`, (argument: never) =>
      reporting(() => (commands[name] ? commands[name](host, argument) : performNamed(host, name))),
    ),
  );
}

/** Shows a failure in a notification. */
export async function reporting(work: () => Promise<void> | void): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (wasCancelled(error)) return;
    void vscode.window.showErrorMessage(withoutLinks(`AutoDev: ${messageOf(error)}`));
  }
}
