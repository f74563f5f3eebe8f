// What is shown in place of something that has not come: that it is on its way, or why it failed.
import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";
import { Prose } from "./Markdown";

export function Pending({ text }: { text: string }) {
  return (
    <p class="pending signed faint" role="status">
      <Icon icon="loading" />
      {text}
    </p>
  );
}

export function Problem({ text }: { text: string | undefined }) {
  if (!text) return null;
  return (
    <div class="problem signed" role="alert">
      <Icon icon="error" tone="bad" />
      <Prose text={text} />
    </div>
  );
}

/** One of the two, across the panel. `children` are the ways on from a problem. */
export function Banner(props: { problem?: string; pending?: string; children?: ComponentChildren }) {
  const { problem, pending = "Connecting…", children } = props;
  return (
    <div class="banner stack">
      {problem ? [<Problem text={problem} />, children] : <Pending text={pending} />}
    </div>
  );
}
