// The part of a log that is in memory: a bounded run of neighbouring records.

export interface Numbered {
  seq: number;
}

export interface Stretch<T extends Numbered> {
  items: readonly T[];
  hasOlder: boolean;
  hasNewer: boolean;
}

export const mostItems = 300;

export function newest<T extends Numbered>(items: readonly T[], hasOlder: boolean): Stretch<T> {
  return { items: items.slice(-mostItems), hasOlder: hasOlder || items.length > mostItems, hasNewer: false };
}

export function withOlder<T extends Numbered>(stretch: Stretch<T>, page: T[], hasOlder: boolean): Stretch<T> {
  const first = stretch.items[0]?.seq ?? Infinity;
  const items = [...page.filter((item) => item.seq < first), ...stretch.items];
  return {
    items: items.slice(0, mostItems),
    hasOlder,
    hasNewer: stretch.hasNewer || items.length > mostItems,
  };
}

export function withNewer<T extends Numbered>(stretch: Stretch<T>, page: T[], hasNewer: boolean): Stretch<T> {
  const last = stretch.items.at(-1)?.seq ?? 0;
  const items = [...stretch.items, ...page.filter((item) => item.seq > last)];
  return { ...newest(items, stretch.hasOlder), hasNewer };
}

/** Records that were just written. They never push out what a reader who has scrolled up is looking at. */
export function withArrivals<T extends Numbered>(stretch: Stretch<T>, arrivals: T[], following: boolean) {
  if (stretch.hasNewer || arrivals.length === 0) return stretch;
  if (!following && stretch.items.length + arrivals.length > mostItems) return { ...stretch, hasNewer: true };
  return withNewer(stretch, arrivals, false);
}
