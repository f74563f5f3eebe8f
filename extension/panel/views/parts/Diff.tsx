import type { DiffLine } from "../../text/diff";
import { exact } from "../../text/safe";

const signs = { added: "+", deleted: "-", same: " ", hunk: " " };

export function Diff({ lines }: { lines: DiffLine[] }) {
  return (
    <div class="diff">
      {lines.map(({ kind, text }) => (
        <div class={`diff-${kind}`}>
          {signs[kind]} {exact(text)}
        </div>
      ))}
    </div>
  );
}
