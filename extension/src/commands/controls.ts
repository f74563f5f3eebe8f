import * as vscode from "vscode";
import { headline, hasBegun } from "../../panel/state/status";
import { moment } from "../../panel/text/figures";
import { withoutIcons } from "../words/plain";
import { archiveText, mergeText } from "../words/previews";
import { acknowledge, ask, currentProject, tell, titled, type Host } from "./host";

export async function pause(host: Host): Promise<void> {
  const { pid } = await host.sidecar.request("autodev/pause", { root: currentProject(host).root });
  acknowledge(pid ? "The run pauses when this turn ends" : "The run was not going");
}

export async function pauseAt(host: Host): Promise<void> {
  const { root } = currentProject(host);
  const until = await vscode.window.showInputBox({
    title: titled(host, "Pause At"),
    placeHolder: "A time such as 7am or mon 9:00, or a span such as 2h30m",
    ignoreFocusOut: true,
  });
  if (!until?.trim()) return;
  const { request } = await host.sidecar.request("autodev/pauseAt", { root, until });
  if (request.until) tell(`The run pauses at ${moment(request.until, Date.now())}.`);
}

/** Withdraws a pause, whether or not it has taken effect. */
export async function resume(host: Host): Promise<void> {
  const { root, view } = currentProject(host);
  if (view?.alive) await host.sidecar.request("autodev/resume", { root });
  else await vscode.commands.executeCommand("autodev.start");
}

export async function stop(host: Host): Promise<void> {
  const { stopped, suspendCancelled } = await host.sidecar.request("autodev/stop", {
    root: currentProject(host).root,
  });
  if (suspendCancelled) tell("The machine will not be suspended.");
  else acknowledge(stopped ? "Stopped" : "The run was not going");
}

export async function newRun(host: Host): Promise<void> {
  const { root } = currentProject(host);
  const { worktree } = await host.sidecar.request("autodev/newRunPreview", { root });
  if (!(await ask(titled(host, "Archive this run and begin afresh?"), archiveText(worktree), "Archive")))
    return;
  const { dir } = await host.sidecar.cancellable("autodev/newRun", { root });
  acknowledge(dir ? "Archived" : "There was nothing to archive");
}

export async function merge(host: Host): Promise<void> {
  const { root } = currentProject(host);
  const preview = await host.sidecar.request("autodev/mergePreview", { root });
  if (!(await ask(titled(host, "Merge the run's work into your checkout?"), mergeText(preview), "Merge")))
    return;
  const { branch, commit } = await host.sidecar.cancellable("autodev/merge", { root });
  tell(commit ? `Merged ${branch}.` : "There was nothing to merge.");
}

export async function chooseFolder({ projects }: Host): Promise<void> {
  const choice = await vscode.window.showQuickPick(
    projects.all.map((project) => ({
      project,
      label: withoutIcons(project.name),
      description: project.view && hasBegun(project.view) ? headline(project.view).label : "No run",
    })),
    { placeHolder: "Choose the folder whose run to show" },
  );
  if (choice) await projects.choose(choice.project);
}

export async function runDemo({ projects }: Host): Promise<void> {
  await projects.startDemo();
  await vscode.commands.executeCommand("autodev.thread.focus");
}
