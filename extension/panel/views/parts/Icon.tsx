import type { Tone } from "../../../../shared/protocol/protocol";

/** A codicon. A Sign can be spread into it. */
export function Icon({ icon, tone }: { icon: string; tone?: Tone }) {
  return <span class={`codicon codicon-${icon} tone-${tone ?? "plain"}`} aria-hidden="true" />;
}
