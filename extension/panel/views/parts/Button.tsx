import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";

interface Props {
  kind?: "primary" | "secondary" | "quiet";
  icon?: string;
  /** The accessible name and the tooltip, where the text alone would not do. */
  label?: string;
  /** Unlike a disabled button, an unavailable one keeps the keyboard's focus. */
  unavailable?: boolean;
  onClick: () => void;
  children?: ComponentChildren;
}

export function Button({ kind = "secondary", icon, label, unavailable, onClick, children }: Props) {
  return (
    <button
      type="button"
      class={`button ${kind}`}
      aria-label={label}
      title={label}
      aria-disabled={unavailable || undefined}
      // The second click of a double click would press whichever button has taken this one's place.
      onClick={({ detail }) => unavailable || detail > 1 || onClick()}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
