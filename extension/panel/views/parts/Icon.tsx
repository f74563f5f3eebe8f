import type { Tone } from "../../../../shared/protocol/protocol";

export function Icon({ name, tone }: { name: string; tone?: Tone }) {
  return <span class={`codicon codicon-${name} tone-${tone ?? "plain"}`} aria-hidden="true" />;
}
