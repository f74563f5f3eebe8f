import * as vscode from "vscode";
import { moment } from "../../panel/text/figures";
import { targetOf } from "../projects";
import { withoutIcons } from "../words/plain";
import { currentProject, tell, titled, type Host } from "./host";
import { performNamed } from "./perform";
import { askForText } from "./typed";

export async function pauseAt(host: Host): Promise<void> {
  const target = targetOf(currentProject(host));
  const placeHolder = "A time such as 7am or mon 9:00, a span such as 2h30m, or never";
  await askForText(
    `pause ${target.root}`,
    { title: titled(host, "Pause At"), placeHolder },
    async (until) => {
      if (!until.trim()) return;
      const { request } = await host.sidecar.request("autodev/pauseAt", { ...target, until });
      if (request.until) tell(`The run pauses at ${moment(request.until, Date.now())}.`);
      else tell("The run has no time to pause at.");
    },
  );
}

/** Withdraws a pause, whether or not it has taken effect. */
export async function resume(host: Host): Promise<void> {
  if (currentProject(host).view?.alive) await performNamed(host, "resume");
  else await vscode.commands.executeCommand("autodev.start");
}

export async function chooseFolder({ projects }: Host): Promise<void> {
  const choice = await vscode.window.showQuickPick(
    projects.all.map((project) => ({
      project,
      label: withoutIcons(project.name),
      description: project.view?.headline.label,
    })),
    { placeHolder: "Choose the folder whose run to show" },
  );
  if (choice) await projects.choose(choice.project);
}

export async function runDemo({ projects }: Host): Promise<void> {
  await projects.startDemo();
  await vscode.commands.executeCommand("autodev.thread.focus");
}
