// All that the panel knows of its host, and the messages that carry it between
// a webview and the extension host. Types only: both sides import this file.
import type { DiffParams, ErrorData, FileDiff, Methods, Notifications } from "../../shared/protocol/protocol";
import type { Page } from "./state/page";

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M]["params"];
export type Result<M extends Method> = Methods[M]["result"];

/** A notification from the sidecar. */
export type Notification = {
  [N in keyof Notifications]: { method: N; params: Notifications[N] };
}[keyof Notifications];

/** What the panel asks of its host that the sidecar cannot do. */
export type HostAction =
  /** Says where the user has gone, which the host remembers. */
  | { kind: "showPage"; root: string; page: Page }
  /** `path` comes from an agent. It is absolute, or relative to `root`. */
  | { kind: "openFile"; root: string; path: string; line?: number }
  /** Shows what a turn changed in `path`. */
  | ({ kind: "openDiff"; path: string } & DiffParams)
  /** Shows what the whole run changed in a file. */
  | { kind: "openTeamDiff"; root: string; run?: string; file: FileDiff }
  /** `url` comes from an agent; the host opens only http and https. */
  | { kind: "openLink"; url: string }
  | { kind: "runDemo" }
  | { kind: "endDemo" };

/** What the host tells the panel. */
export type HostEvent =
  /**
   * The sidecar is ready to serve `root`, so the panel subscribes. Sent in answer to
   * "ready", whenever the sidecar has been restarted, and when the user picks another folder.
   */
  | { type: "connected"; root: string; page?: Page }
  /** The user has gone to another page by the host's own means. With none, it is the one that the project opens on. */
  | { type: "page"; page?: Page }
  | { type: "connecting" }
  /** There is no sidecar until the next "connected". `reason` is shown to the user. */
  | { type: "disconnected"; reason: string }
  /** The user has asked for the Review tab, or to pair or unpair a phone. Sent only after "connected". */
  | { type: "showReview" | "showPhone" }
  | { type: "notification"; notification: Notification };

/** What outlives the page. */
export interface SavedState {
  /** Unsent text, by root and field. */
  drafts: Record<string, string>;
}

export interface Transport {
  /** Rejects with an Error whose message is fit to show. `signal` cancels a request that is still waiting. */
  request<M extends Method>(method: M, params: Params<M>, signal?: AbortSignal): Promise<Result<M>>;
  /** Called once; no event comes before it. */
  listen(listener: (event: HostEvent) => void): void;
  /** Only an editor opens files and diffs. Elsewhere the panel shows a turn's diff itself. */
  readonly isEditor: boolean;
  act(action: HostAction): void;
  /** Names the tab, if the panel has one to itself. */
  setTitle?(title: string): void;
  load(): SavedState | undefined;
  save(state: SavedState): void;
}

export type Call =
  | { type: "request"; id: number; method: Method; params: Params<Method> }
  /** The request's response says whether this came in time. */
  | { type: "cancel"; id: number };

export type Response = { id: number; result?: unknown; error?: { message: string; data?: ErrorData } };

/** From the webview to the extension host. Each load of the page sends "ready"; the host posts nothing before it. */
export type PanelMessage = { type: "ready" } | Call | { type: "action"; action: HostAction };

/** From the extension host to the webview. */
export type HostMessage = HostEvent | ({ type: "response" } & Response);
