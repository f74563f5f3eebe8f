import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Log } from "../state/log";
import type { Numbered } from "../state/stretch";

/** How near the end, in pixels, counts as at it. */
const slack = 4;

/** Keeps a scroller at its end as it grows, from when the reader reaches the end until they scroll up. */
export function useFollow(scroller: RefObject<HTMLElement | null>, log: Log<Numbered>): void {
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const gapNow = () => element.scrollHeight - element.clientHeight - element.scrollTop;
    let last = { top: 0, height: 0 };
    const note = () => (last = { top: element.scrollTop, height: element.scrollHeight });

    const notice = () => {
      // A list that shrinks scrolls up by itself.
      const wentUp = element.scrollTop < last.top - Math.max(last.height - element.scrollHeight, 0);
      if (gapNow() > slack && wentUp) log.following.set(false);
      if (gapNow() <= slack && !log.stretch.value.hasNewer) log.following.set(true);
      note();
    };
    const stick = () => {
      if (!log.following.value) return;
      element.scrollTop = element.scrollHeight;
      note();
    };

    // A resize can come between a scroll and its event.
    const sizes = new ResizeObserver(() => {
      notice();
      stick();
    });
    for (const part of [element, ...element.children]) sizes.observe(part);
    element.addEventListener("scroll", notice, { passive: true });
    const stopListening = log.following.listen(stick);
    return () => {
      sizes.disconnect();
      element.removeEventListener("scroll", notice);
      stopListening();
    };
  }, [scroller, log]);
}
