import { elementScroll } from "@tanstack/virtual-core";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Log, Numbered } from "../state/log";
import { Follower } from "./follower";
import { useStore } from "./hooks";
import { Button } from "./parts/Button";
import { useVirtualRows } from "./useVirtualRows";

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
  const follower = useMemo(() => new Follower(log), [log]);
  const [focused, setFocused] = useState<number>();
  const kept = items.findIndex(({ seq }) => seq === (sought ?? focused));

  // The focused row stays in the page, or scrolling would drop the focus and whatever is being typed.
  const { virtualizer, scroller, shown, focus } = useVirtualRows(items, ({ seq }) => seq, [kept], {
    estimateSize: () => estimate,
    initialOffset: items.length * estimate,
    overscan: 4,
    anchorTo: "end",
    scrollToFn: (...scroll) => follower.keep(() => elementScroll(...scroll)),
  });
  useLayoutEffect(() => (scroller.current ? follower.attach(scroller.current) : undefined), [follower]);
  useLayoutEffect(() => follower.keep());
  const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {};

  useLayoutEffect(() => {
    if (following) return;
    if (hasOlder && startIndex < margin) void log.loadOlder();
    else if (hasNewer && endIndex >= items.length - margin) void log.loadNewer();
  });

  useLayoutEffect(() => {
    const present = new Set<unknown>(items.map((item) => item.seq));
    for (const seq of virtualizer.itemSizeCache.keys()) {
      if (!present.has(seq)) virtualizer.itemSizeCache.delete(seq);
    }
  }, [items]);

  useLayoutEffect(() => {
    if (sought === undefined || kept < 0) return;
    focus(kept);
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
          {shown.map(({ item, key, index, attributes }) => (
            <article
              key={key}
              {...attributes}
              aria-label={nameOf(item)}
              aria-posinset={item.seq}
              aria-setsize={-1}
              tabIndex={index === tabStop ? 0 : -1}
              onFocusIn={() => setFocused(item.seq)}
              onKeyDown={(event) => onKeyDown(event, index)}
            >
              <Row item={item} show={show} />
            </article>
          ))}
        </div>
        <div class="log-tail">{!hasNewer && children}</div>
      </div>
      {!following && (hasNewer || !virtualizer.isAtEnd()) && (
        <div class="log-jump">
          <Button kind="secondary" icon="arrow-down" label="Jump to newest" onClick={() => log.follow()} />
        </div>
      )}
    </div>
  );
}

function Row<T>({ item, show }: { item: T; show: (item: T) => ComponentChildren }) {
  return useMemo(() => <>{show(item)}</>, [item, show]);
}
