import type { Tone } from "../../state/moves";

export function Icon({ name, tone = "plain" }: { name: string; tone?: Tone }) {
  return <span class={`codicon codicon-${name} tone-${tone}`} aria-hidden="true" />;
}
