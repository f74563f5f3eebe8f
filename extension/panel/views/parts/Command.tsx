import { useState } from "preact/hooks";
import { exact } from "../../text/safe";
import { Button } from "./Button";

/** A command for the user to run in a terminal. */
export function Command({ text }: { text: string }) {
  return (
    <div class="command">
      <code>{exact(text)}</code>
      <CopyButton text={text} label={`Copy ${exact(text)}`} />
    </div>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  const copy = () => void navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <span class="copy" onMouseLeave={() => setCopied(false)}>
      <Button icon={copied ? "check" : "copy"} label={label} onClick={copy} />
    </span>
  );
}
