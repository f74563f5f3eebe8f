import { PendingRequests } from "./pending";
import type { HostEvent, Notification, Response, Transport } from "./transport";

const retryMs = 1000;
const lost =
  "Cannot reach AutoDev. If it has ended, run `autodev serve` and open the address that it prints.";

/** JSON-RPC over a WebSocket that is opened again whenever it closes. */
export function openSocket(
  url: string,
  opened: () => void,
  tell: (event: HostEvent) => void,
): Transport["request"] {
  let socket: WebSocket;
  const pending = new PendingRequests(({ type, ...call }) => {
    if (socket.readyState !== WebSocket.OPEN && type === "request") throw new Error(lost);
    const frame = type === "request" ? call : { method: "$/cancelRequest", params: call };
    socket.send(JSON.stringify({ jsonrpc: "2.0", ...frame }));
  });
  const open = () => {
    socket = new WebSocket(url);
    socket.onopen = opened;
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const frame = JSON.parse(data) as Notification | Response;
      if ("method" in frame) tell({ type: "notification", notification: frame });
      else pending.settle(frame);
    };
    socket.onclose = () => {
      pending.failAll(lost);
      tell({ type: "disconnected", reason: lost });
      setTimeout(open, retryMs);
    };
  };
  open();
  return pending.request;
}
