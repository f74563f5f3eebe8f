import { useState } from "preact/hooks";
import { count } from "../../text/figures";
import { LinkButton } from "./Button";

const foldedAbove = 12;
const keptAtEachEnd = 3;

/** Code or a log. A long one shows only its ends at first, so that it does not bury the posts around it. */
export function Block({ text }: { text: string }) {
  const [isOpen, setOpen] = useState(false);
  const lines = text.split("\n");
  if (lines.length <= foldedAbove) return <pre>{text}</pre>;
  const toggle = `${isOpen ? "Hide" : "Show"} ${count(lines.length - 2 * keptAtEachEnd, "more line")}`;
  return (
    <pre>
      {lines.slice(0, keptAtEachEnd).join("\n")}
      <LinkButton class="fold" text={toggle} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)} />
      {lines.slice(isOpen ? keptAtEachEnd : -keptAtEachEnd).join("\n")}
    </pre>
  );
}
