import { Store } from "./store";

const pageSize = 100;
export const mostItems = 300;

export type Numbered = { seq: number };

interface Bounds {
  after?: number;
  before?: number;
  limit: number;
}

/** The thread or the feed, as far as the reader needs it. */
export class Log<T extends Numbered> {
  /** The part that is in memory: at most `mostItems` neighbouring records. */
  readonly stretch = new Store({ items: [] as readonly T[], hasOlder: false, hasNewer: false });
  /** Whether the reader is at the end, and stays there as records arrive. */
  readonly following = new Store(true);
  /** The record that the view has yet to scroll to. */
  readonly sought = new Store<number | undefined>(undefined);

  /** The newest records, kept while the reader is far from them. */
  private tail: readonly T[] = [];
  /** The page that is wanted. Any other that comes is late, and dropped. */
  private wanted: Bounds | undefined;

  /** `fetch` reports its own failure, and then gives nothing. */
  constructor(private readonly fetch: (bounds: Bounds) => Promise<T[] | undefined>) {}

  reset(items: T[]): void {
    this.tail = items.slice(-pageSize);
    this.follow();
  }

  arrive(items: T[]): void {
    const last = this.last;
    const fresh = items.filter((item) => item.seq > last);
    if (!fresh[0]) return;
    const adjoins = fresh[0].seq === last + 1;
    this.tail = [...(adjoins ? this.tail : []), ...fresh].slice(-pageSize);
    const held = this.stretch.value;
    // They never push out what a reader who has scrolled up is looking at.
    const fits = this.following.value || held.items.length + fresh.length <= mostItems;
    if (!adjoins && this.following.value) this.follow();
    else if (held.hasNewer) return;
    else if (adjoins && fits) this.append(fresh, false);
    else this.stretch.set({ ...held, hasNewer: true });
  }

  get last(): number {
    return this.tail.at(-1)?.seq ?? 0;
  }

  follow(): void {
    this.wanted = undefined;
    this.stretch.set({ items: this.tail, hasOlder: startsLate(this.tail), hasNewer: false });
    this.following.set(true);
  }

  async loadOlder(): Promise<void> {
    const before = this.stretch.value.items[0]?.seq;
    if (this.wanted) return;
    const page = await this.page({ before, limit: pageSize });
    const held = this.stretch.value;
    if (!page || before !== held.items[0]?.seq) return;
    const items = [...page.filter(({ seq }) => seq < (before ?? Infinity)), ...held.items];
    const hasNewer = held.hasNewer || items.length > mostItems;
    this.stretch.set({ items: items.slice(0, mostItems), hasOlder: startsLate(page), hasNewer });
  }

  async loadNewer(): Promise<void> {
    if (this.wanted) return;
    const page = await this.page({ after: this.stretch.value.items.at(-1)?.seq, limit: pageSize });
    if (page) this.append(page, this.endsEarly(page));
  }

  /** Brings a record into view, or the next one if it has been dropped. */
  async seek(seq: number): Promise<void> {
    if (!this.stretch.value.items.some((item) => item.seq === seq)) {
      const page = await this.page({ after: Math.max(seq - pageSize / 2, 0), limit: pageSize });
      if (!page) return;
      this.stretch.set({ items: page, hasOlder: startsLate(page), hasNewer: this.endsEarly(page) });
    }
    this.following.set(seq === this.last);
    this.sought.set(this.stretch.value.items.find((item) => item.seq >= seq)?.seq);
  }

  private append(page: T[], hasNewer: boolean): void {
    const held = this.stretch.value;
    const items = [...held.items, ...page.filter(({ seq }) => seq > (held.items.at(-1)?.seq ?? 0))];
    const hasOlder = held.hasOlder || items.length > mostItems;
    this.stretch.set({ items: items.slice(-mostItems), hasOlder, hasNewer });
  }

  private async page(bounds: Bounds): Promise<T[] | undefined> {
    this.wanted = bounds;
    const page = await this.fetch(bounds);
    if (this.wanted !== bounds) return undefined;
    this.wanted = undefined;
    return page;
  }

  private endsEarly(page: T[]): boolean {
    return (page.at(-1)?.seq ?? Infinity) < this.last;
  }
}

function startsLate(items: readonly Numbered[]): boolean {
  return (items[0]?.seq ?? 0) > 1;
}
