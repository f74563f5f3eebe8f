import { observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { VirtualizerOptions } from "@tanstack/virtual-core";
import { useLayoutEffect, useState } from "preact/hooks";

type Options = VirtualizerOptions<HTMLElement, HTMLElement, number>;
type Given = Omit<Options, "observeElementRect" | "observeElementOffset" | "onChange">;

/** Ties the virtual-list library to Preact's life cycle. */
export function useVirtualizer(given: Given): Virtualizer<HTMLElement, HTMLElement, number> {
  const [, setRevision] = useState(0);
  const options: Options = {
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
