import type { RunList } from "../../../shared/protocol/protocol";
import type { Run } from "../state/run";
import { facts } from "./figures";
import { line } from "./safe";

export function tabTitle(
  root: string,
  view: Run | undefined,
  list: RunList | undefined,
  isCutOff: boolean,
): string {
  if (isCutOff) return titleOf(view?.root ?? root, "Disconnected", 0);
  const waiting = list?.several ? list.needsYou.length : (view?.cards.length ?? 0);
  return titleOf(view?.root ?? root, view?.headline.label, waiting);
}

export function listTitle(root: string, list: RunList | undefined, isCutOff: boolean): string {
  if (isCutOff || !list) return tabTitle(root, undefined, list, isCutOff);
  return titleOf(list.root, list.sign.label, list.needsYou.length);
}

/** A tab shows only the start of its title, so what needs the user comes first. */
function titleOf(root: string, status: string | undefined, waiting: number): string {
  const count = waiting > 0 ? `(${waiting}) ` : "";
  return line(facts(status && count + status, root.split(/[\\/]/).findLast(Boolean), "AutoDev"));
}
