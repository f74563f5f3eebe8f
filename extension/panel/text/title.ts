import type { Run } from "../state/run";
import { facts } from "./figures";
import { line } from "./safe";

/** A tab shows only the start of its title, so what needs the user comes first. */
export function tabTitle(root: string, view: Run | undefined, isCutOff: boolean): string {
  const project = (view?.root ?? root).split(/[\\/]/).findLast(Boolean);
  const count = view?.cards.length ? `(${view.cards.length}) ` : "";
  return line(facts(isCutOff ? "Disconnected" : view && count + view.headline.label, project, "AutoDev"));
}
