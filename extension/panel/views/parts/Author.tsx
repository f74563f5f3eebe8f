import { authorOf } from "../../state/authors";
import { line } from "../../text/safe";
import { useSession, useStore } from "../hooks";
import { Icon } from "./Icon";

function useAuthor(name: string, proposed?: string[]) {
  const confirmed = useStore(useSession().team);
  return authorOf(name, proposed ?? confirmed);
}

export function Avatar({ name, team }: { name: string; team?: string[] }) {
  const { icon, label, seat } = useAuthor(name, team);
  return (
    <span class="avatar" data-seat={seat} data-initial={icon ? undefined : [...label][0]} aria-hidden="true">
      {icon && <Icon name={icon} />}
    </span>
  );
}

export function Name({ name }: { name: string }) {
  const { label, seat } = useAuthor(name);
  return (
    <span class="name" data-seat={seat}>
      {line(label)}
    </span>
  );
}
