import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Change } from "../../../../shared/protocol/protocol";
import { splitPath } from "../../text/paths";
import { exact } from "../../text/safe";
import { Icon } from "./Icon";

const shownAtFirst = 6;
const shownPerClick = 100;

interface Props {
  changes: Change[];
  /** How many there are, if `changes` holds only the first. */
  total?: number;
  /** Fetches the rest. */
  onMore?: () => void;
  onOpen?: (change: Change) => void;
}

/** Changed files, as Source Control lists them. */
export function Changes({ changes, total = 0, onMore, onOpen }: Props) {
  const [limit, setLimit] = useState(shownAtFirst);
  const shown = changes.slice(0, limit);
  const hidden = Math.max(total, changes.length) - shown.length;
  const showMore = () => {
    setLimit(limit + shownPerClick);
    if (total > changes.length) onMore?.();
  };
  return (
    <ul class="changes">
      {shown.map((change) => (
        <li key={change.path}>
          <File change={change} onOpen={onOpen} />
        </li>
      ))}
      {hidden > 0 && (
        <li>
          <button class="file faint" onClick={showMore}>
            <Icon icon="ellipsis" />
            {hidden.toLocaleString("en")} more
          </button>
        </li>
      )}
    </ul>
  );
}

function File({ change, onOpen }: { change: Change; onOpen: Props["onOpen"] }) {
  const path = exact(change.path);
  const { folder, name } = splitPath(path);
  const label = `Open diff of ${`${name} ${folder}`.trim()}, ${change.kind}`;
  const shown = { class: "file", title: path, children: <FileLabel change={change} icon="file" /> };
  return onOpen ? (
    <button {...shown} aria-label={label} onClick={() => onOpen(change)} />
  ) : (
    <div {...shown} />
  );
}

/** `children` come between the path and the kind of change. */
export function FileLabel(props: { change: Change; icon: string; children?: ComponentChildren }) {
  const { path, kind } = props.change;
  const { folder, name } = splitPath(exact(path));
  return (
    <>
      <Icon icon={props.icon} />
      <span class="file-path one-line">
        <span class={`file-name ${kind}`}>{name}</span> <span class="faint small">{folder}</span>
      </span>
      {props.children}
      <span class={`file-kind ${kind}`} role="img" aria-label={kind} />
    </>
  );
}
