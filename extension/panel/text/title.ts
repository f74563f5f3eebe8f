import type { RunList } from "../../../shared/protocol/protocol";
import type { Run } from "../state/run";
import { facts } from "./figures";
import { line } from "./safe";

/** Where the list or the run on show stands. */
export function statusInTitle(list: RunList | undefined, view: Run | undefined, isListing: boolean): string {
  const status = (isListing ? list?.sign : view?.headline)?.label ?? "";
  const waiting = (isListing || list?.several ? list?.needsYou : view?.cards)?.length;
  // A tab shows only the start of its title, so what needs the user comes first.
  return status && waiting ? `(${waiting}) ${status}` : status;
}

export function tabTitle(status: string, root: string): string {
  return line(facts(status, root.split(/[\\/]/).findLast(Boolean), "AutoDev"));
}
