import type { Ref } from "preact";

interface Props {
  label: string;
  /** By default, the label. */
  placeholder?: string;
  value: string;
  boxRef?: Ref<HTMLTextAreaElement>;
  /** The ids of a list of suggestions, and of the one that is picked. */
  suggesting?: { list: string; picked: string };
  onChange: (text: string) => void;
  /** Called on Enter. Without it, as with Shift, Enter breaks the line. */
  onSubmit?: () => void;
  /** Sees each key first, and takes it by preventing its default. */
  onKey?: (event: KeyboardEvent) => void;
}

/** A text field that grows with its text. */
export function TextBox({ label, placeholder, value, boxRef, suggesting, onChange, onSubmit, onKey }: Props) {
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing) return;
    onKey?.(event);
    if (event.defaultPrevented || event.key !== "Enter" || event.shiftKey || !onSubmit) return;
    event.preventDefault();
    onSubmit();
  };
  return (
    <div class="text-box" data-text={value}>
      <textarea
        ref={boxRef}
        rows={1}
        aria-label={label}
        aria-controls={suggesting?.list}
        aria-activedescendant={suggesting?.picked}
        placeholder={placeholder ?? label}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
    </div>
  );
}
