import * as vscode from "vscode";
import { messageOf } from "../../panel/state/problem";
import { wasCancelled } from "../sidecar";
import { withoutLinks } from "../words/plain";
import { restore, showChanges, undoRestore } from "./checkpoints";
import { chooseFolder, merge, newRun, pause, pauseAt, resume, runDemo, stop } from "./controls";
import { currentProject, type Host } from "./host";
import { handover, releaseLead, takeover } from "./lead";
import { sendMessage, sendSelection } from "./messages";
import { answer, approve, approveShown, deny, hold, release, show } from "./needs";
import { confirm, start, startWithGoal } from "./start";

type Command = (host: Host, argument: never) => Promise<void> | void;

/** Each is `autodev.<key>`. package.json gives the titles of those in the palette. */
const commands: Record<string, Command> = {
  sendMessage,
  sendSelection,
  start,
  startWithGoal,
  confirm,
  pause,
  pauseAt,
  resume,
  stop,
  newRun,
  merge,
  approve,
  approveShown,
  deny,
  answer,
  hold,
  release,
  show,
  handover,
  takeover,
  releaseLead,
  showChanges,
  showReport: (host) => host.reports.show(currentProject(host).root),
  restore,
  undoRestore: (host) => undoRestore(host),
  chooseFolder,
  runDemo,
  endDemo: ({ projects }) => projects.endDemo(),
  restartSidecar: ({ sidecar }) => sidecar.restart(),
  showLog: ({ sidecar }) => sidecar.log.show(),
};

export function registerCommands(host: Host): vscode.Disposable[] {
  return Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`autodev.${name}`, (argument: never) =>
      reporting(() => command(host, argument)),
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
