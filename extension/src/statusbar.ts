import * as vscode from "vscode";
import { facts } from "../panel/text/figures";
import { Disposable } from "./disposable";
import { isListing, type Projects } from "./projects";
import type { Sidecar } from "./sidecar";
import { capacitySummary } from "./words/capacity";
import { needsCount } from "./words/needs";
import { withoutIcons } from "./words/plain";
import { listSummary, runSummary, type Summary } from "./words/summary";

/** Countdowns and ages are shown to the minute. */
const redrawMs = 20_000;

/** The run's status, and the capacity line beside it. */
export class StatusBar extends Disposable {
  private readonly status = this.item("status", "AutoDev Status", 2);
  private readonly capacity = this.item("capacity", "AutoDev Capacity", 1);

  constructor(
    private readonly sidecar: Sidecar,
    private readonly projects: Projects,
  ) {
    super();
    projects.onDidChange(() => this.render());
    const timer = setInterval(() => this.render(), redrawMs);
    this.own({ dispose: () => clearInterval(timer) });
  }

  private item(id: string, name: string, priority: number): vscode.StatusBarItem {
    const item = this.own(vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority));
    item.name = name;
    item.command = "autodev.thread.focus";
    return item;
  }

  private render(): void {
    const { all, current } = this.projects;
    const summary = this.summary();
    const title =
      all.length > 1 && current ? `AutoDev (${current.isDemo ? "demo" : current.name})` : "AutoDev";
    show(this.status, summary && { ...summary, label: `${title}: ${summary.label}` });
    const view = this.sidecar.isUp ? current?.view : undefined;
    show(this.capacity, view?.begun ? capacitySummary(view, Date.now()) : undefined);
  }

  private summary(): Summary | undefined {
    const { connection } = this.sidecar;
    const { current, needs } = this.projects;
    if (connection.state === "down") return fault("Disconnected", connection.reason);
    if (connection.state === "starting") return { icon: "loading", label: "Connecting", details: [] };
    const list = current && isListing(current) ? current.list : undefined;
    if (!list && current?.error) return fault("Unreadable", current.error);
    const summary = list ? listSummary(list) : current?.view && runSummary(current.view, Date.now());
    if (!summary || needs.length === 0) return summary;
    return {
      ...summary,
      label: facts(summary.label, needsCount(needs.length)),
      alarm: summary.alarm ?? "warning",
    };
  }
}

function fault(label: string, reason: string): Summary {
  return { icon: "error", label, alarm: "error", details: [reason] };
}

function show(item: vscode.StatusBarItem, summary: Summary | undefined): void {
  if (!summary) return item.hide();
  item.text = `$(${summary.icon === "loading" ? "loading~spin" : summary.icon}) ${withoutIcons(summary.label)}`;
  item.accessibilityInformation = { label: summary.label, role: "button" };
  item.backgroundColor = summary.alarm && new vscode.ThemeColor(`statusBarItem.${summary.alarm}Background`);
  // A plain string, unlike a MarkdownString, is never parsed.
  const plain = summary.details.filter(Boolean).join("\n");
  item.tooltip = summary.markdown ? new vscode.MarkdownString(summary.markdown) : plain;
  item.show();
}
