// The entry point in VS Code. The page holds nothing but this script and its style sheet.
import { mount } from "./mount";
import { PendingRequests } from "./pending";
import type { HostMessage, PanelMessage, SavedState } from "./transport";

declare function acquireVsCodeApi(): {
  postMessage(message: PanelMessage): void;
  getState(): SavedState | undefined;
  setState(state: SavedState): void;
};

const vscode = acquireVsCodeApi();
const pending = new PendingRequests((id) => vscode.postMessage({ type: "cancel", id }));

mount({
  request: (method, params, signal) =>
    pending.open((id) => vscode.postMessage({ type: "request", id, method, params }), signal),
  listen(listener) {
    window.addEventListener("message", ({ data }: MessageEvent<HostMessage>) => {
      if (data.type === "result") pending.resolve(data.id, data.result);
      else if (data.type === "failure") pending.reject(data.id, data.message, data.data);
      else listener(data);
    });
    vscode.postMessage({ type: "ready" });
  },
  actions: ["openFile", "openDiff", "openTeamDiff", "openLink", "runDemo", "endDemo"],
  act: (action) => vscode.postMessage({ type: "action", action }),
  load: () => vscode.getState(),
  save: (state) => vscode.setState(state),
});
