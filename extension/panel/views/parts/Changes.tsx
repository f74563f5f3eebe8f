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
          <button type="button" class="file faint" onClick={showMore}>
            <Icon name="ellipsis" />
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
  const content = (
    <>
      <Icon name="file" />
      <span class="file-path">
        <span class={`file-name ${change.kind}`}>{name}</span> <span class="faint">{folder}</span>
      </span>
      <span class={`file-kind ${change.kind}`} role="img" aria-label={change.kind} />
    </>
  );
  if (!onOpen) {
    return (
      <div class="file" title={path}>
        {content}
      </div>
    );
  }
  const label = `Open diff of ${`${name} ${folder}`.trim()}, ${change.kind}`;
  return (
    <button type="button" class="file" title={path} aria-label={label} onClick={() => onOpen(change)}>
      {content}
    </button>
  );
}
