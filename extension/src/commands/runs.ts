// The commands of a project that has several runs.
import * as vscode from "vscode";
import type { AddPlan, Edit, RunList, RunRow } from "../../../shared/protocol/protocol";
import { pageOf } from "../../panel/state/page";
import { addition, named } from "../../panel/state/run";
import { facts } from "../../panel/text/figures";
import { isListing, type Project } from "../projects";
import { brief, withoutIcons } from "../words/plain";
import { currentProject, tell, tick, titled, type Host } from "./host";
import { perform, review } from "./perform";
import { askForText } from "./typed";

export async function addGoal(host: Host): Promise<void> {
  // The user's goal is for their own project.
  await host.projects.endDemo();
  const project = currentProject(host);
  const { root } = project;
  const { form, actions } = await listOf(host, project);
  const add = named(actions, "add");
  const title = titled(host, "Add a Goal", project, { root });
  await askForText(`add ${root}`, { title, placeHolder: form.prompt }, async (goal) => {
    if (!add || !goal.trim()) return;
    const options = await tick(title, form.options);
    if (!options) return "keep";
    const starts = form.starts.map((start) => ({ ...start, label: withoutIcons(brief(start.label)) }));
    const start =
      starts.length > 1
        ? await vscode.window.showQuickPick(starts, { title, placeHolder: "Start", ignoreFocusOut: true })
        : starts[0];
    if (!start) return "keep";
    const wanted = { ...addition(add, goal, [...options, start]).params, root };
    const plan = await host.sidecar.request("autodev/addPreview", wanted);
    if (!(await reviewPlan(host, root, plan))) return "keep";
  });
}

/** A dialog shows only the start of a long issue, so the terms come first, and Show Files has all of the text. */
function reviewPlan(host: Host, root: string, { screen, goals, proposal }: AddPlan): Promise<boolean> {
  const sections = screen?.sections ?? [];
  const terms = sections.flatMap(({ notes }) => (notes?.length ? [{ lines: notes }] : []));
  const rest = sections.map((section) => ({ ...section, notes: [] }));
  const fetched = goals
    .filter(({ lines }) => lines?.length)
    .map(({ text }): Edit => ({ path: "goal.md", kind: "added", before: "", after: text }));
  const shown = screen && { ...screen, sections: fetched.length > 0 ? [...terms, ...rest] : sections };
  return review(host, { root }, shown, [...fetched, ...proposal.edits]);
}

export async function drop(host: Host): Promise<void> {
  const project = currentProject(host);
  const rows = (await listOf(host, project)).runs.filter(({ actions }) => named(actions, "drop"));
  if (rows.length === 0) return tell("The queue has no run to drop.");
  const row = await pickRun(host, project, "Drop a Run", rows);
  const action = row && named(row.actions, "drop");
  if (action) await perform(host, { root: project.root, run: row.id }, action);
}

export async function resumeQueue(host: Host): Promise<void> {
  const project = currentProject(host);
  const action = named((await listOf(host, project)).actions, "resumeQueue");
  if (action) await perform(host, { root: project.root }, action);
}

export async function showRuns(host: Host): Promise<void> {
  await host.projects.turn(currentProject(host), "list");
  await vscode.commands.executeCommand("autodev.thread.focus");
}

/** On the list no run is on show, so the user is asked for one. Resolves to whether one is now. */
export async function ensureRunShown(host: Host, project = currentProject(host)): Promise<boolean> {
  if (!isListing(project)) return true;
  const rows = project.list?.runs.filter(({ past }) => !past) ?? [];
  const row = rows.length > 1 ? await pickRun(host, project, "Choose a Run", rows) : rows[0];
  if (rows.length > 1 && !row) return false;
  await host.projects.turn(project, pageOf(project.list, row?.id));
  return true;
}

/** For what only the run outside the queue can do. */
export async function showCurrentRun(host: Host, project = currentProject(host)): Promise<void> {
  if (project.page || isListing(project)) await host.projects.turn(project, "current");
}

function listOf({ sidecar }: Host, { root }: Project): Promise<RunList> {
  return sidecar.request("autodev/runs", { root, past: 0 });
}

async function pickRun(host: Host, project: Project, title: string, rows: RunRow[]) {
  const items = rows.map((row) => ({
    row,
    label: withoutIcons(brief(row.goal)),
    description: row.id,
    detail: withoutIcons(brief(facts(row.sign.label, row.facts))),
  }));
  const options = { title: titled(host, title, project, { root: project.root }), matchOnDescription: true };
  return (await vscode.window.showQuickPick(items, options))?.row;
}
