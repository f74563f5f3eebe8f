import type { ErrorData } from "../../shared/protocol/protocol";
import { Failure } from "./state/problem";

interface Waiter {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** Pairs each request with its answer. */
export class PendingRequests {
  // An answer meant for an earlier load of the page must not match a request of this one.
  private lastId = Math.floor(Math.random() * 2 ** 30);
  private readonly waiters = new Map<number, Waiter>();

  /** `cancel` asks the other side to give a request up. Its answer then says whether that came in time. */
  constructor(private readonly cancel: (id: number) => void) {}

  open<R>(send: (id: number) => void, signal?: AbortSignal): Promise<R> {
    return new Promise<R>((resolve, reject) => {
      const id = ++this.lastId;
      signal?.throwIfAborted();
      send(id);
      this.waiters.set(id, { resolve, reject });
      signal?.addEventListener("abort", () => this.waiters.has(id) && this.cancel(id));
    });
  }

  resolve(id: number, result: unknown): void {
    this.waiters.get(id)?.resolve(result);
    this.waiters.delete(id);
  }

  reject(id: number, message: string, data?: ErrorData): void {
    this.waiters.get(id)?.reject(new Failure(message, data));
    this.waiters.delete(id);
  }

  rejectAll(message: string): void {
    for (const id of [...this.waiters.keys()]) this.reject(id, message);
  }
}
