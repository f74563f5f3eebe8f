import { safe } from "../../text/safe";

/** A sentence from the sidecar, in which backquotes mark what can be typed. */
export function Prose({ text }: { text: string }) {
  const pieces = safe(text).split(/`([^`\n]+)`/);
  return <span class="prose">{pieces.map((piece, i) => (i % 2 ? <code>{piece}</code> : piece))}</span>;
}
