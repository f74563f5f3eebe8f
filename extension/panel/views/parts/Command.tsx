import { useState } from "preact/hooks";
import { exact } from "../../text/safe";
import { Button } from "./Button";

/** A command for the user to run in a terminal. */
export function Command({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  const copy = () => void navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <div class="command" onMouseLeave={() => setCopied(false)}>
      <code>{exact(text)}</code>
      <Button kind="quiet" icon={copied ? "check" : "copy"} label={`Copy ${exact(text)}`} onClick={copy} />
    </div>
  );
}
