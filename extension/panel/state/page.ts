import type { RunList } from "../../../shared/protocol/protocol";

/** What is on show: the list of runs, whichever run is current, or one run by its id. */
export type Page = "list" | "current" | `run/${string}`;

/** The id that a page keeps to. The current run's page has none, as it goes on to the next run. */
export function pinnedBy(page: Page | undefined): string | undefined {
  return page?.startsWith("run/") ? page.slice("run/".length) : undefined;
}

export function pageOf(list: RunList | undefined, run: string | undefined): Page {
  const row = list?.runs.find(({ id }) => id === run);
  return row && !row.current ? `run/${row.id}` : "current";
}

/** What a subscription needs to keep to a run. */
export function keepingTo(run: string | undefined): { run?: string; stay?: boolean } {
  return { run, stay: run ? true : undefined };
}

export function parsePage(text: string): Page | undefined {
  return /^(list|current|run\/[\w.-]+)$/.test(text) ? (text as Page) : undefined;
}
