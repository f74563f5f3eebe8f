import type { Action, Card } from "../../../shared/protocol/protocol";
import { exact } from "../../panel/text/safe";
import { brief } from "./plain";

/** One line on what the user is needed for. */
export function needLine({ kind, summary }: Card): string {
  return brief(kind === "gate" ? exact(summary) : summary, 240);
}

/** Whether `needLine` shows a gate's action unchanged, and hides no warning, so that it can be approved from there. */
export function showsWholeAction(card: Card): boolean {
  return needLine(card) === card.summary && !card.facts?.some(({ tone }) => tone === "urgent");
}

/** A notification cuts its buttons short, so it has all of a question's options whole, or none. */
export function optionsThatFit({ choices = [] }: Card): Action[] {
  const room = 36;
  return choices.map(({ label }) => label).join("").length <= room ? choices : [];
}

export function needsCount(n: number): string {
  return n === 1 ? "1 item needs you" : `${n} items need you`;
}
