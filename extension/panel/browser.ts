// The entry point of the page that `autodev serve` shows.
import { mount } from "./mount";
import { RpcSocket } from "./socket";
import { parsePage } from "./state/page";
import { messageOf } from "./state/problem";
import "./styles/themes.css";
import { isWebLink } from "./text/paths";
import type { HostEvent, SavedState } from "./transport";

const storageKey = "autodev";
// The page's query holds the token.
const socket = new RpcSocket(`ws://${location.host}/rpc${location.search}`);
let tell: (event: HostEvent) => void;

const ownRoot = () => socket.request("autodev/info", {}).then((info) => info.roots[0] ?? "");

function show(root: Promise<string>): void {
  root.then(
    (root) => tell({ type: "connected", root, page: pageInAddress() }),
    (error: unknown) => tell({ type: "disconnected", reason: messageOf(error) }),
  );
}

/** The address names the page, so that reloading and the browser's Back work. */
function pageInAddress() {
  return parsePage(location.hash.slice(1));
}

addEventListener("popstate", () => tell({ type: "page", page: pageInAddress() }));

mount({
  request: (method, params, signal) => socket.request(method, params, signal),
  listen(listener) {
    tell = listener;
    socket.open({
      opened: () => show(ownRoot()),
      closed: (reason) => tell({ type: "disconnected", reason }),
      notified: (notification) => tell({ type: "notification", notification }),
    });
  },
  actions: ["openLink", "runDemo", "endDemo"],
  act(action) {
    if (action.kind === "runDemo") show(socket.request("autodev/demo", {}).then((demo) => demo.root));
    if (action.kind === "endDemo") show(socket.request("autodev/endDemo", {}).then(ownRoot));
    if (action.kind === "showPage") history.pushState(null, "", `#${action.page}`);
    if (action.kind === "openLink" && isWebLink(action.url)) open(action.url, "_blank", "noreferrer");
  },
  setTitle: (title) => (document.title = title),
  load: () => (JSON.parse(sessionStorage.getItem(storageKey) ?? "null") as SavedState | null) ?? undefined,
  save: (state) => sessionStorage.setItem(storageKey, JSON.stringify(state)),
});
