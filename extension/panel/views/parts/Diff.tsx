import { diffSigns, type DiffLine } from "../../text/diff";
import { exact } from "../../text/safe";

export function Diff({ lines }: { lines: DiffLine[] }) {
  return (
    <div class="diff">
      {lines.map(({ kind, text }) => (
        <div class={`diff-${kind}`}>
          {diffSigns[kind]} {exact(text)}
        </div>
      ))}
    </div>
  );
}
