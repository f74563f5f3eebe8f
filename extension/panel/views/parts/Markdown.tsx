import { h, type ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { parseMarkdown, parseProse, parseTyped, type Piece } from "../../text/markdown";
import { Block } from "./Block";
import { FileLink, WebLink } from "./Links";

export function Markdown({ text }: { text: string }) {
  return useMemo(() => <div class="markdown">{parseMarkdown(text).map(show)}</div>, [text]);
}

export function Typed({ text }: { text: string }) {
  return useMemo(() => <div class="markdown prose">{parseTyped(text).map(show)}</div>, [text]);
}

export function Prose({ text }: { text: string }) {
  return <span class="prose">{parseProse(text).map(show)}</span>;
}

function show(piece: Piece): ComponentChild {
  if (typeof piece === "string") return piece;
  if (piece.kind === "block") return <Block text={piece.text} />;
  const children = piece.children.map(show);
  switch (piece.kind) {
    case "web":
      return <WebLink url={piece.url}>{children}</WebLink>;
    case "file":
      return <FileLink place={piece.place}>{children}</FileLink>;
    case "element":
      return h(piece.tag, { start: piece.start }, children);
  }
}
