// What the status bar says of a run.
import type { RunList, Tone } from "../../../shared/protocol/protocol";
import type { Run } from "../../panel/state/run";
import { cost, count, facts, moment, roughly, tokens } from "../../panel/text/figures";
import { needLine } from "./needs";
import { brief } from "./plain";

type Alarm = "warning" | "error" | undefined;

export const alarms: Partial<Record<Tone, Alarm>> = { urgent: "warning", bad: "error" };

export interface Summary {
  /** A codicon's name. */
  icon: string;
  label: string;
  alarm?: Alarm;
  /** The tooltip's paragraphs, as plain text. Empty ones are left out. */
  details: (string | undefined)[];
  /** A tooltip in place of those, with all untrusted text escaped. */
  markdown?: string;
}

export function listSummary({ sign, summary, held, runs }: RunList): Summary {
  const rows = runs.filter(({ past }) => !past).slice(0, 10);
  return {
    ...sign,
    alarm: sign.tone === "bad" ? "error" : undefined,
    details: [summary, held, ...rows.map((row) => facts(row.sign.label, brief(row.goal, 60)))],
  };
}

export function runSummary(view: Run, now: number): Summary {
  const { icon, label, tone } = view.activity;
  if (!view.begun) return { icon, label, details: [brief(view.reason)] };
  const countdown = view.until && roughly((Date.parse(view.until) - now) / 1000);
  return {
    icon,
    label: facts(label, countdown),
    alarm: tone && alarms[tone],
    details: [
      brief(view.goal ?? ""),
      brief(view.reason, 400),
      view.criteriaSign?.label,
      view.until && `Goes on at ${moment(view.until, now)}.`,
      view.pausesAt && `Pauses at ${moment(view.pausesAt, now)}.`,
      facts(view.swarm?.lead && `${brief(view.swarm.lead)} leads`, view.progress),
      ...view.cards.slice(0, 5).map(needLine),
      facts(count(view.spend.turns, "turn"), tokens(view.spend), cost(view.spend)),
    ],
  };
}
