import { h, type ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { parseMarkdown, type Piece } from "../../text/markdown";
import { FileLink, WebLink } from "./Links";

export function Markdown({ text }: { text: string }) {
  return useMemo(() => <div class="markdown">{parseMarkdown(text).map(show)}</div>, [text]);
}

function show(piece: Piece): ComponentChild {
  if (typeof piece === "string") return piece;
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
