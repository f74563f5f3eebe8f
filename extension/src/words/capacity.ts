// What the status bar says of the accounts.
import type { Gauge } from "../../../shared/protocol/protocol";
import type { Run } from "../../panel/state/run";
import { facts, moment, roughly } from "../../panel/text/figures";
import { brief, withoutMarkdown } from "./plain";
import { alarms, type Summary } from "./summary";

const barCells = 10;

/** The line of the account in use. Its tooltip has every account that the run may use. */
export function capacitySummary({ capacity, gauges }: Run, now: number): Summary {
  const tone = capacity && gauges[0]?.tone;
  return {
    icon: "dashboard",
    label: brief(capacity?.line ?? "capacity=unknown"),
    alarm: tone && alarms[tone],
    details: gauges.length > 0 ? [] : ["No account has a reading of its usage limits."],
    markdown: gauges.map((gauge) => account(gauge, now)).join("\n\n---\n\n"),
  };
}

function account(gauge: Gauge, now: number): string {
  const { level, readAt, notes } = gauge;
  const about = facts(level, gauge.facts, readAt && `read ${age((now - Date.parse(readAt)) / 1000)}`);
  return [
    `**${text(`@${gauge.account}`)}** · ${text(about)}`,
    windows(gauge, now),
    ...notes.map((note) => text(note.at ? note.text.replace("{at}", moment(note.at, now)) : note.text)),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function windows({ windows = [], left }: Gauge, now: number): string {
  if (windows.length === 0) return "";
  const rows = windows.map(({ id, resetsAt }, i) => {
    const cells = Math.ceil(((left[i] ?? 0) * barCells) / 100);
    const bar = "█".repeat(cells) + "░".repeat(barCells - cells);
    const resets = resetsAt ? text(`resets ${moment(resetsAt, now)}`) : "";
    return `|${text(id)}&nbsp;|${bar}|&nbsp;${left[i]}% left|&nbsp;${resets}|`;
  });
  return ["|||||", "|:-|:-|-:|:-|", ...rows].join("\n");
}

const age = (seconds: number) => (seconds < 60 ? "just now" : `${roughly(seconds)} ago`);
const text = (untrusted: string) => withoutMarkdown(brief(untrusted, 300));
