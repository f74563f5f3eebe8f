import type { Field } from "../../../../shared/protocol/protocol";
import { Checkbox } from "./Checkbox";

/** What the user has changed, by each field's param. It is never saved, as it may hold a secret. */
export type Typed = Record<string, string | boolean>;

interface Props {
  fields: Field[];
  typed: Typed;
  onChange: (typed: Typed) => void;
}

export function Fields({ fields, typed, onChange }: Props) {
  return fields.map(({ param, label, kind, value = "" }) => {
    const change = (next: string | boolean) => onChange({ ...typed, [param]: next });
    return kind === "tick" ? (
      <Checkbox label={label} checked={typed[param] === true} onChange={change} />
    ) : (
      <label class="screen-field small">
        {label}
        <input
          {...(kind === "secret" ? { type: "password" } : { type: "text" })}
          autocomplete="off"
          spellcheck={false}
          value={String(typed[param] ?? value)}
          onInput={(event) => change(event.currentTarget.value)}
        />
      </label>
    );
  });
}
