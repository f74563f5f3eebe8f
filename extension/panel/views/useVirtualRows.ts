import * as virtual from "@tanstack/virtual-core";
import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";

type Key = number | string;
type Options = virtual.VirtualizerOptions<HTMLElement, HTMLElement, Key>;

/** The rows of a long list that are in view, and those at the indexes `kept`. It ties the virtual-list library to Preact. */
export function useVirtualRows<T extends object>(
  items: readonly T[],
  keyOf: (item: T) => Key,
  kept: number[],
  given: Partial<Options> & Pick<Options, "estimateSize">,
) {
  const scroller = useRef<HTMLDivElement>(null);
  const [, setRevision] = useState(0);
  const inPage = (range: virtual.Range) => new Set([...kept, ...virtual.defaultRangeExtractor(range)]);
  const options: Options = {
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => (items[index] ? keyOf(items[index]) : ""), [items]),
    rangeExtractor: useCallback(
      (range) => [...inPage(range)].filter((i) => i >= 0).sort((a, b) => a - b),
      kept,
    ),
    observeElementRect: virtual.observeElementRect,
    observeElementOffset: virtual.observeElementOffset,
    scrollToFn: virtual.elementScroll,
    onChange: () => setRevision((n) => n + 1),
    ...given,
  };
  const [virtualizer] = useState(() => new virtual.Virtualizer(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());

  const shown = virtualizer.getVirtualItems().flatMap(({ key, index, start }) => {
    const item = items[index];
    const style = { top: `${start}px` };
    const attributes = { ref: virtualizer.measureElement, class: "log-row", style, "data-index": index };
    return item ? [{ item, key, index, attributes }] : [];
  });
  /** Scrolls to a row that is kept, and focuses it, or what `selector` finds in it. */
  const focus = (index: number, selector = "") => {
    const target = scroller.current?.querySelector<HTMLElement>(`[data-index="${index}"] ${selector}`);
    target?.focus({ preventScroll: true });
    virtualizer.scrollToIndex(index);
  };
  return { virtualizer, scroller, shown, focus };
}
