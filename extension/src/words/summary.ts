// What the status bar says of a run.
import type { RunView } from "../../../shared/protocol/protocol";
import { hasBegun, headline } from "../../panel/state/status";
import { cost, count, facts, tokens } from "../../panel/text/figures";
import { needLine } from "./needs";
import { brief } from "./plain";

export type Alarm = "warning" | "error" | undefined;

export interface Summary {
  /** A codicon's name. */
  icon: string;
  label: string;
  alarm?: Alarm;
  /** The tooltip's paragraphs, as plain text. */
  details: string[];
}

export function runSummary(view: RunView): Summary {
  if (!hasBegun(view))
    return { icon: "play", label: "No run", details: ["No run has started in this folder."] };
  const { icon, label, tone } = headline(view);
  const speaker = view.alive ? view.speaking?.name : undefined;
  return {
    icon: icon === "loading" ? "loading~spin" : icon,
    label: facts(label, speaker),
    alarm: tone === "bad" ? "error" : undefined,
    details: [
      brief(view.goal ?? ""),
      brief(view.reason, 400),
      ...view.needsYou.slice(0, 5).map(needLine),
      facts(count(view.spend.turns, "turn"), tokens(view.spend), cost(view.spend)),
    ].filter(Boolean),
  };
}

export function capacitySummary(): Summary {
  return {
    icon: "dashboard",
    label: "capacity=unknown",
    details: ["No account has a reading of its usage limits."],
  };
}
