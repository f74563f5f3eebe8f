import type { Transport } from "../transport";

/** One project's unsent text. */
export class Drafts {
  constructor(
    private readonly host: Pick<Transport, "load" | "save">,
    private readonly root: string,
  ) {}

  get(field: string): string | undefined {
    return this.host.load()?.drafts[this.key(field)];
  }

  set(field: string, text: string): void {
    const drafts = { ...this.host.load()?.drafts, [this.key(field)]: text };
    if (text === "") delete drafts[this.key(field)];
    this.host.save({ drafts });
  }

  private key(field: string): string {
    return `${field} ${this.root}`;
  }
}
