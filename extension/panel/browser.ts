// The entry point of the page that `autodev serve` shows.
import { mount } from "./mount";
import { openSocket } from "./socket";
import { parsePage } from "./state/page";
import { messageOf } from "./state/problem";
import "./styles/themes.css";
import { isWebLink } from "./text/paths";
import type { HostEvent, SavedState } from "./transport";

const storageKey = "autodev";
let tell: (event: HostEvent) => void;
const request = openSocket(
  `ws://${location.host}/rpc${location.search}`, // The page's query holds the token.
  () => show(ownRoot()),
  (event) => tell(event),
);

const ownRoot = () => request("autodev/info", {}).then((info) => info.roots[0] ?? "");

function show(root: Promise<string>): void {
  root.then(
    (root) => tell({ type: "connected", root, page: pageInAddress() }),
    (error: unknown) => tell({ type: "disconnected", reason: messageOf(error) }),
  );
}

/** The address names the page, so that reloading and the browser's Back work. */
const pageInAddress = () => parsePage(location.hash.slice(1));

addEventListener("popstate", () => tell({ type: "page", page: pageInAddress() }));

mount({
  request,
  listen: (listener) => (tell = listener),
  isEditor: false,
  act(action) {
    if (action.kind === "runDemo") show(request("autodev/demo", {}).then((demo) => demo.root));
    if (action.kind === "endDemo") show(request("autodev/endDemo", {}).then(ownRoot));
    if (action.kind === "showPage") history.pushState(null, "", `#${action.page}`);
    if (action.kind === "openLink" && isWebLink(action.url)) open(action.url, "_blank", "noreferrer");
  },
  setTitle: (title) => (document.title = title),
  load: () => (JSON.parse(sessionStorage.getItem(storageKey) ?? "null") as SavedState | null) ?? undefined,
  save: (state) => sessionStorage.setItem(storageKey, JSON.stringify(state)),
});
