import type { Need } from "../../../shared/protocol/protocol";
import { exact } from "../../panel/text/safe";
import { brief } from "./plain";

const longestAction = 200;

/** One line on what the user is needed for. */
export function needLine({ kind, from, text, action = "" }: Need): string {
  if (kind === "gate") return `${brief(from)} asks to run: ${brief(exact(action), longestAction)}`;
  if (kind === "question") return `${brief(from)} asks: ${brief(text)}`;
  return from ? `${brief(from)}: ${brief(text)}` : brief(text);
}

/** Whether `needLine` shows a gate's action unchanged, so that it can be approved from there. */
export function showsWholeAction({ action = "" }: Need): boolean {
  return brief(exact(action), longestAction) === action;
}

export function needsCount(n: number): string {
  return n === 1 ? "1 item needs you" : `${n} items need you`;
}
