// What the status bar says of a run.
import type { RunView } from "../../../shared/protocol/protocol";
import { deadlineAhead, hasBegun, headline } from "../../panel/state/status";
import { lanesAtWork, progress } from "../../panel/state/swarm";
import { cost, count, facts, moment, roughly, tokens } from "../../panel/text/figures";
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
  /** A tooltip in place of those, with all untrusted text escaped. */
  markdown?: string;
}

export function runSummary(view: RunView, now: number): Summary {
  if (!hasBegun(view))
    return { icon: "play", label: "No run", details: ["No run has started in this folder."] };
  const { icon, label, tone } = headline(view);
  const speaker = view.alive ? view.speaking?.name : undefined;
  const atWork = lanesAtWork(view).length;
  const deadline = deadlineAhead(view, now);
  return {
    icon: icon === "loading" ? "loading~spin" : icon,
    label: facts(
      label,
      speaker,
      atWork > 0 && count(atWork, "lane"),
      view.until && roughly((Date.parse(view.until) - now) / 1000),
    ),
    alarm: tone === "bad" ? "error" : view.status === "rate_limited" ? "warning" : undefined,
    details: [
      brief(view.goal ?? ""),
      brief(view.reason, 400),
      view.until ? `Goes on at ${moment(view.until, now)}.` : "",
      deadline ? `Pauses at ${moment(deadline, now)}.` : "",
      view.swarm
        ? facts(view.swarm.lead && `${brief(view.swarm.lead)} leads`, progress(view.swarm.lanes))
        : "",
      ...view.needsYou.slice(0, 5).map(needLine),
      facts(count(view.spend.turns, "turn"), tokens(view.spend), cost(view.spend)),
    ].filter(Boolean),
  };
}
