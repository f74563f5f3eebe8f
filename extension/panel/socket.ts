import type { ErrorData } from "../../shared/protocol/protocol";
import { PendingRequests } from "./pending";
import type { Method, Notification, Params, Result } from "./transport";

const retryMs = 1000;
const lost =
  "Cannot reach AutoDev. If it has ended, run `autodev serve` and open the address that it prints.";

type Frame = Notification | { id: number; result?: unknown; error?: { message: string; data?: ErrorData } };

interface Listeners {
  opened(): void;
  closed(reason: string): void;
  notified(notification: Notification): void;
}

/** JSON-RPC over a WebSocket that is opened again whenever it closes. */
export class RpcSocket {
  private readonly pending = new PendingRequests((id) =>
    this.send({ method: "$/cancelRequest", params: { id } }),
  );
  private socket: WebSocket | undefined;

  constructor(private readonly url: string) {}

  open(listeners: Listeners): void {
    this.socket = new WebSocket(this.url);
    this.socket.onopen = () => listeners.opened();
    this.socket.onmessage = ({ data }: MessageEvent<string>) => {
      const frame = JSON.parse(data) as Frame;
      if ("method" in frame) listeners.notified(frame);
      else if (frame.error) this.pending.reject(frame.id, frame.error.message, frame.error.data);
      else this.pending.resolve(frame.id, frame.result);
    };
    this.socket.onclose = () => {
      this.pending.rejectAll(lost);
      listeners.closed(lost);
      setTimeout(() => this.open(listeners), retryMs);
    };
  }

  request<M extends Method>(method: M, params: Params<M>, signal?: AbortSignal): Promise<Result<M>> {
    return this.pending.open((id) => {
      if (this.socket?.readyState !== WebSocket.OPEN) throw new Error(lost);
      this.send({ id, method, params });
    }, signal);
  }

  private send(message: object): void {
    this.socket?.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }
}
