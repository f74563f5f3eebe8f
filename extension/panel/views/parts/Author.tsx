import { authorOf } from "../../state/authors";
import { line } from "../../text/safe";
import { useSession, useStore } from "../hooks";
import { Icon } from "./Icon";

const useAuthor = (name: string) => authorOf(name, useStore(useSession().team));

export function Avatar({ name }: { name: string }) {
  const { icon, label, colour } = useAuthor(name);
  return (
    <span
      class="avatar"
      data-colour={colour}
      data-initial={icon ? undefined : [...label][0]}
      aria-hidden="true"
    >
      {icon && <Icon name={icon} />}
    </span>
  );
}

export function Name({ name }: { name: string }) {
  const { label, colour } = useAuthor(name);
  return (
    <span class="name" data-colour={colour}>
      {line(label)}
    </span>
  );
}
