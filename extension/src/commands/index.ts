import * as vscode from "vscode";
import { isListing, targetOf } from "../projects";
import { restore, showChanges, undoRestore } from "./checkpoints";
import { chooseFolder, pauseAt, resume, runDemo } from "./controls";
import { currentProject, reporting, type Host } from "./host";
import { sendMessage, sendSelection } from "./messages";
import * as needs from "./needs";
import { performNamed } from "./perform";
import { addGoal, drop, ensureRunShown, resumeQueue, showCurrentRun, showRuns } from "./runs";
import { confirm, start, startWithGoal } from "./start";

type Command = (host: Host, argument: never) => Promise<void> | void;

/** A command that means the run on show. One that is given its target needs none. */
const onRun =
  (command: Command): Command =>
  async (host, argument) => {
    const hasTarget = (argument as { root?: string } | undefined)?.root !== undefined;
    if (hasTarget || (await ensureRunShown(host))) await command(host, argument);
  };

function showReport(host: Host): Promise<void> {
  const project = currentProject(host);
  return host.reports.show(isListing(project) ? { root: project.root, all: true } : targetOf(project));
}

async function newRun(host: Host): Promise<void> {
  await showCurrentRun(host);
  await performNamed(host, "newRun");
}

/** The commands that need more than the sidecar's action of the same name. Each is `autodev.<key>`. */
const commands: Record<string, Command> = {
  add: addGoal,
  drop,
  resumeQueue,
  showRuns,
  reportAll: (host) => host.reports.show({ root: currentProject(host).root, all: true }),
  newRun,
  sendMessage: onRun(sendMessage),
  sendSelection,
  start: onRun(start),
  startWithGoal,
  confirm: onRun(confirm),
  pauseAt: onRun(pauseAt),
  resume: onRun(resume),
  ...needs,
  showChanges: onRun(showChanges),
  showReview: onRun(({ view }) => view.show("showReview")),
  phone: ({ view }) => view.show("showPhone"),
  showReport,
  restore: onRun(restore),
  undoRestore: onRun((host) => undoRestore(host)),
  chooseFolder,
  runDemo,
  endDemo: ({ projects }) => projects.endDemo(),
  restartSidecar: ({ sidecar }) => sidecar.restart(),
  showLog: ({ sidecar }) => sidecar.log.show(),
};

export function registerCommands(host: Host, packageJSON: unknown): vscode.Disposable[] {
  const { contributes } = packageJSON as { contributes: { commands: { command: string }[] } };
  const inPalette = contributes.commands.map(({ command }) => command.replace("autodev.", ""));
  return [...new Set([...Object.keys(commands), ...inPalette])].map((name) =>
    vscode.commands.registerCommand(`autodev.${name}`, (argument: never) =>
      reporting(() => (commands[name] ?? onRun(() => performNamed(host, name)))(host, argument)),
    ),
  );
}
