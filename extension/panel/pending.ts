import { Failure } from "./state/problem";
import type { Call, Response, Transport } from "./transport";

/** Pairs each request with its response. */
export class PendingRequests {
  // A response meant for an earlier load of the page must not match a request of this one.
  private lastId = Math.floor(Math.random() * 2 ** 30);
  private readonly waiters = new Map<number, (response: Response) => void>();

  constructor(private readonly send: (call: Call) => void) {}

  readonly request: Transport["request"] = (method, params, signal) =>
    new Promise((resolve, reject) => {
      const id = ++this.lastId;
      signal?.throwIfAborted();
      this.send({ type: "request", id, method, params });
      this.waiters.set(id, ({ result, error }) =>
        error ? reject(new Failure(error.message, error.data)) : resolve(result as never),
      );
      signal?.addEventListener("abort", () => this.waiters.has(id) && this.send({ type: "cancel", id }));
    });

  settle(response: Response): void {
    this.waiters.get(response.id)?.(response);
    this.waiters.delete(response.id);
  }

  failAll(message: string): void {
    for (const id of this.waiters.keys()) this.settle({ id, error: { message } });
  }
}
