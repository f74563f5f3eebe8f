import { observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { VirtualizerOptions } from "@tanstack/virtual-core";
import { useLayoutEffect, useState } from "preact/hooks";

type Key = number | string;
type Options<K extends Key> = VirtualizerOptions<HTMLElement, HTMLElement, K>;
type Given<K extends Key> = Omit<Options<K>, "observeElementRect" | "observeElementOffset" | "onChange">;

/** Ties the virtual-list library to Preact's life cycle. */
export function useVirtualizer<K extends Key = number>(
  given: Given<K>,
): Virtualizer<HTMLElement, HTMLElement, K> {
  const [, setRevision] = useState(0);
  const options: Options<K> = {
    ...given,
    observeElementRect,
    observeElementOffset,
    onChange: () => setRevision((n) => n + 1),
  };
  const [virtualizer] = useState(() => new Virtualizer(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());
  return virtualizer;
}
