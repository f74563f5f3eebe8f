import { defaultRangeExtractor, elementScroll, type Range } from "@tanstack/virtual-core";
import type { ComponentChildren } from "preact";
import { useCallback, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Log } from "../state/log";
import type { Numbered } from "../state/stretch";
import { Follower } from "./follower";
import { useStore } from "./hooks";
import { Button } from "./parts/Button";
import { useVirtualizer } from "./useVirtualizer";

/** The next page is fetched when the view is this many rows from an edge. */
const margin = 15;

const steps: Record<string, number> = { ArrowUp: -1, PageUp: -1, ArrowDown: 1, PageDown: 1 };

interface Props<T extends Numbered> {
  label: string;
  log: Log<T>;
  /** A usual row's height, in pixels. */
  estimate: number;
  nameOf: (item: T) => string;
  /** Must be the same function on every render. */
  show: (item: T) => ComponentChildren;
  /** What comes after the newest row. */
  children?: ComponentChildren;
}

/** A log of any length: only the rows in view are in the page, and only a stretch around them in memory. */
export function LogList<T extends Numbered>({ label, log, estimate, nameOf, show, children }: Props<T>) {
  const { items, hasOlder, hasNewer } = useStore(log.stretch);
  const following = useStore(log.following);
  const sought = useStore(log.sought);
  const scroller = useRef<HTMLDivElement>(null);
  const follower = useMemo(() => new Follower(log), [log]);
  const [focused, setFocused] = useState<number>();
  const indexOf = (seq: number | undefined) => items.findIndex((item) => item.seq === seq);
  const kept = indexOf(sought ?? focused);

  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => items[index]?.seq ?? 0, [items]),
    estimateSize: () => estimate,
    initialOffset: items.length * estimate,
    overscan: 4,
    anchorTo: "end",
    scrollToFn: (...scroll) => follower.keep(() => elementScroll(...scroll)),
    // The focused row stays in the page, or scrolling would drop the focus and whatever is being typed.
    rangeExtractor: useCallback((range: Range) => including(defaultRangeExtractor(range), kept), [kept]),
  });
  useLayoutEffect(() => (scroller.current ? follower.attach(scroller.current) : undefined), [follower]);
  useLayoutEffect(() => follower.keep());
  const rows = virtualizer.getVirtualItems();
  const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {};

  useLayoutEffect(() => {
    if (following) return;
    if (hasOlder && startIndex < margin) void log.loadOlder();
    else if (hasNewer && endIndex >= items.length - margin) void log.loadNewer();
  });

  useLayoutEffect(() => {
    const present = new Set(items.map((item) => item.seq));
    for (const seq of virtualizer.itemSizeCache.keys()) {
      if (!present.has(seq)) virtualizer.itemSizeCache.delete(seq);
    }
  }, [items]);

  useLayoutEffect(() => {
    if (sought === undefined || kept < 0) return;
    scroller.current?.querySelector<HTMLElement>(`[data-index="${kept}"]`)?.focus({ preventScroll: true });
    virtualizer.scrollToIndex(kept);
    log.sought.set(undefined);
  }, [sought, kept]);

  const onKeyDown = (event: KeyboardEvent, index: number) => {
    if (event.target !== event.currentTarget) return;
    const step = steps[event.key];
    const neighbour = step && items[index + step];
    if (neighbour) void log.seek(neighbour.seq);
    else if (event.key === "Home") void log.seek(1);
    else if (event.key === "End") void log.seek(log.last);
    else return;
    event.preventDefault();
  };

  const tabStop = kept < 0 ? endIndex : kept;
  return (
    <div class="log">
      <div class="log-scroller" ref={scroller}>
        <div
          class="log-rows"
          role={items.length > 0 ? "feed" : undefined}
          aria-label={items.length > 0 ? label : undefined}
          style={{ height: `${virtualizer.getTotalSize()}px` }}
        >
          {rows.map(({ key, index, start }) => {
            const item = items[index];
            return (
              item && (
                <article
                  key={key}
                  ref={virtualizer.measureElement}
                  class="log-row"
                  style={{ top: `${start}px` }}
                  data-index={index}
                  aria-label={nameOf(item)}
                  aria-posinset={item.seq}
                  aria-setsize={-1}
                  tabIndex={index === tabStop ? 0 : -1}
                  onFocusIn={() => setFocused(item.seq)}
                  onKeyDown={(event) => onKeyDown(event, index)}
                >
                  <Row item={item} show={show} />
                </article>
              )
            );
          })}
        </div>
        <div class="log-tail">{!hasNewer && children}</div>
      </div>
      {!following && (hasNewer || !virtualizer.isAtEnd()) && (
        <div class="log-jump">
          <Button icon="arrow-down" label="Jump to newest" onClick={() => log.follow()} />
        </div>
      )}
    </div>
  );
}

function Row<T>({ item, show }: { item: T; show: (item: T) => ComponentChildren }) {
  return useMemo(() => <>{show(item)}</>, [item, show]);
}

function including(indexes: number[], index: number): number[] {
  return index < 0 || indexes.includes(index) ? indexes : [...indexes, index].sort((a, b) => a - b);
}
