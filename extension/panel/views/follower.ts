import type { Log, Numbered } from "../state/log";

/** How near the end, in pixels, counts as at it. Zooming leaves fractions. */
const slack = 2;

/** Keeps a scroller at its end as it grows, from when the reader reaches the end until they scroll up. */
export class Follower {
  private element: HTMLElement | undefined;
  private last = { top: 0, end: 0 };

  constructor(private readonly log: Log<Numbered>) {}

  /** Returns the function that detaches it. */
  attach(element: HTMLElement): () => void {
    this.element = element;
    const sizes = new ResizeObserver(() => this.keep());
    for (const part of [element, ...element.children]) sizes.observe(part);
    element.onscroll = () => this.keep();
    const stopListening = this.log.following.listen(() => this.stick());
    return () => {
      sizes.disconnect();
      element.onscroll = null;
      stopListening();
    };
  }

  /** Call it after each change of size, and with each scroll that is not the reader's. */
  keep(scroll?: () => void): void {
    const { top, end } = this.position();
    const { following, stretch } = this.log;
    const hasResized = end !== this.last.end;
    // A list that shrinks scrolls up by itself, as far as its new end.
    const wentUp = top < Math.min(this.last.top, end);
    if (wentUp && end - top > slack) following.set(false);
    if (top > this.last.top && end - top <= slack && !stretch.value.hasNewer) following.set(true);
    scroll?.();
    if (scroll || hasResized) this.stick();
    this.last = this.position();
  }

  private stick(): void {
    if (this.element && this.log.following.value) this.element.scrollTop = this.element.scrollHeight;
    this.last = this.position();
  }

  private position() {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = this.element ?? {};
    return { top: scrollTop, end: scrollHeight - clientHeight };
  }
}
