import { Store } from "./store";
import { newest, withArrivals, withNewer, withOlder, type Numbered, type Stretch } from "./stretch";

const pageSize = 100;

export interface Bounds {
  after?: number;
  before?: number;
  limit: number;
}

/** The thread or the feed, as far as the reader needs it. */
export class Log<T extends Numbered> {
  readonly stretch = new Store<Stretch<T>>(newest([], false));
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
    if (adjoins) this.stretch.set(withArrivals(this.stretch.value, fresh, this.following.value));
    else if (this.following.value) this.follow();
    else this.stretch.set({ ...this.stretch.value, hasNewer: true });
  }

  get last(): number {
    return this.tail.at(-1)?.seq ?? 0;
  }

  follow(): void {
    this.wanted = undefined;
    this.stretch.set(newest(this.tail, startsLate(this.tail)));
    this.following.set(true);
  }

  async loadOlder(): Promise<void> {
    const before = this.stretch.value.items[0]?.seq;
    if (this.wanted) return;
    const page = await this.page({ before, limit: pageSize });
    if (!page || before !== this.stretch.value.items[0]?.seq) return;
    this.stretch.set(withOlder(this.stretch.value, page, startsLate(page)));
  }

  async loadNewer(): Promise<void> {
    if (this.wanted) return;
    const page = await this.page({ after: this.stretch.value.items.at(-1)?.seq, limit: pageSize });
    if (page) this.stretch.set(withNewer(this.stretch.value, page, this.endsEarly(page)));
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
