// What the status bar says of the accounts.
import type { Capacity, RunView } from "../../../shared/protocol/protocol";
import { obstacle, percentLeft } from "../../panel/state/capacity";
import { facts, moment, roughly } from "../../panel/text/figures";
import { brief, withoutMarkdown } from "./plain";
import type { Alarm, Summary } from "./summary";

const alarms: Record<string, Alarm> = { low: "warning", critical: "error" };
const barCells = 10;

/** The line of the account in use. Its tooltip has every account that the run may use. */
export function capacitySummary({ capacity, pool = [] }: RunView, now: number): Summary {
  const others = pool.filter(({ account }) => account !== capacity?.account);
  const accounts = capacity ? [capacity, ...others] : others;
  return {
    icon: "dashboard",
    label: brief(capacity?.line ?? "capacity=unknown"),
    alarm: alarms[capacity?.level ?? ""],
    details: accounts.length > 0 ? [] : ["No account has a reading of its usage limits."],
    markdown: accounts.map((each) => account(each, each === capacity, now)).join("\n\n---\n\n"),
  };
}

function account(capacity: Capacity, isInUse: boolean, now: number): string {
  const { account, provider, metered, level, readAt, cap, fix } = capacity;
  const about = facts(
    level,
    isInUse && "in use",
    provider,
    metered && "paid per use",
    readAt && `read ${age((now - Date.parse(readAt)) / 1000)}`,
  );
  const notes = [
    obstacle(capacity, now),
    fix && `Fix: ${fix}`,
    cap !== undefined && `Capped at ${cap}% for a drill.`,
  ];
  return [
    `**${text(`@${account}`)}** · ${text(about)}`,
    windows(capacity, now),
    ...notes.map((note) => note && text(note)),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function windows({ windows = [] }: Capacity, now: number): string {
  if (windows.length === 0) return "";
  const rows = windows.map((window) => {
    const left = percentLeft(window);
    const cells = Math.ceil((left * barCells) / 100);
    const bar = "█".repeat(cells) + "░".repeat(barCells - cells);
    const resets = window.resetsAt ? text(`resets ${moment(window.resetsAt, now)}`) : "";
    return `|${text(window.id)}&nbsp;|${bar}|&nbsp;${left}% left|&nbsp;${resets}|`;
  });
  return ["|||||", "|:-|:-|-:|:-|", ...rows].join("\n");
}

const age = (seconds: number) => (seconds < 60 ? "just now" : `${roughly(seconds)} ago`);
const text = (untrusted: string) => withoutMarkdown(brief(untrusted, 300));
