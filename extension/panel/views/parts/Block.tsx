import { useState } from "preact/hooks";
import { count } from "../../text/figures";

const foldedAbove = 12;
const keptAtEachEnd = 3;

/** Code or a log. A long one shows only its ends at first, so that it does not bury the posts around it. */
export function Block({ text }: { text: string }) {
  const [isOpen, setOpen] = useState(false);
  const lines = text.split("\n");
  if (lines.length <= foldedAbove) return <pre>{text}</pre>;
  const middle = lines.slice(keptAtEachEnd, -keptAtEachEnd);
  return (
    <pre>
      {lines.slice(0, keptAtEachEnd).join("\n")}
      <button type="button" class="fold" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <span class="link">{`${isOpen ? "Hide" : "Show"} ${count(middle.length, "more line")}`}</span>
      </button>
      {lines.slice(isOpen ? keptAtEachEnd : -keptAtEachEnd).join("\n")}
    </pre>
  );
}
