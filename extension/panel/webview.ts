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
const pending = new PendingRequests((call) => vscode.postMessage(call));

mount({
  request: pending.request,
  listen(listener) {
    window.addEventListener("message", ({ data }: MessageEvent<HostMessage>) => {
      if (data.type === "response") pending.settle(data);
      else listener(data);
    });
    vscode.postMessage({ type: "ready" });
  },
  isEditor: true,
  act: (action) => vscode.postMessage({ type: "action", action }),
  load: () => vscode.getState(),
  save: (state) => vscode.setState(state),
});
