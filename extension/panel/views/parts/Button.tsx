import type { ButtonHTMLAttributes, ComponentChildren } from "preact";
import type { Action } from "../../../../shared/protocol/protocol";
import { line } from "../../text/safe";
import { Icon } from "./Icon";

interface Props {
  /** By default, one that has only an icon is quiet. */
  kind?: "primary" | "secondary" | "quiet";
  icon?: string;
  /** The accessible name and the tooltip, where the text alone would not do. */
  label?: string;
  /** Unlike a disabled button, an unavailable one keeps the keyboard's focus. */
  unavailable?: boolean;
  /** Unavailable, with a spinner for its icon. */
  busy?: boolean;
  onClick: () => void;
  children?: ComponentChildren;
}

export function Button({ kind, icon, label, busy, unavailable = busy, onClick, children }: Props) {
  return (
    <button
      class={`button ${kind ?? (children ? "secondary" : "quiet")}`}
      aria-label={label}
      title={label}
      aria-disabled={unavailable || undefined}
      // The second click of a double click would press whichever button has taken this one's place.
      onClick={({ detail }) => unavailable || detail > 1 || onClick()}
    >
      {busy ? <Icon icon="loading" /> : icon && <Icon icon={icon} />}
      {children}
    </button>
  );
}

type ActionProps = Pick<Props, "kind" | "unavailable"> & {
  action: Action;
  onPress: (action: Action) => void;
};

/** A quiet one shows only its icon. By default, the step that the user is expected to take is primary. */
export function ActionButton({ action, onPress, ...rest }: ActionProps) {
  const text = rest.kind === "quiet" ? { label: action.label } : { children: line(action.label) };
  const kind = rest.kind ?? (action.place === "next" ? "primary" : "secondary");
  return <Button {...rest} {...text} kind={kind} icon={action.icon} onClick={() => onPress(action)} />;
}

/** Looks like a link, behind any `icon`. */
export function LinkButton({ icon, text, ...rest }: ButtonHTMLAttributes & { icon?: string; text: string }) {
  return (
    <button {...rest}>
      {icon && <Icon icon={icon} />}
      <span class="link">{text}</span>
    </button>
  );
}
