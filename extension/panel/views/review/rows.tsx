import type { FileDiff } from "../../../../shared/protocol/protocol";
import { sizeOf, type Spot } from "../../state/review";
import { diffSigns, type DiffLine } from "../../text/diff";
import { count } from "../../text/figures";
import { exact } from "../../text/safe";
import { useSession } from "../hooks";
import { Button } from "../parts/Button";
import { FileLabel } from "../parts/Changes";
import { Icon } from "../parts/Icon";
import { TextBox } from "../parts/TextBox";
import type { Patches } from "./usePatches";

/** A minified file's one line would take seconds to lay out. */
const shownChars = 5000;

export function FileRow({ file, patches, tabIndex }: { file: FileDiff; patches: Patches; tabIndex: number }) {
  const { host, root, run } = useSession();
  const { added, deleted, note } = file;
  const path = exact(file.path);
  const isUnfolded = patches.isUnfolded(file);
  const hasLines = sizeOf(file) > 0;
  const isAwaited = isUnfolded && !patches.linesOf(file) && !patches.problem;
  const chevron = isAwaited ? "loading" : isUnfolded ? "chevron-down" : "chevron-right";
  return (
    <div class="review-file">
      <button
        class="file"
        title={path}
        tabIndex={tabIndex}
        aria-expanded={hasLines ? isUnfolded : undefined}
        onClick={() => patches.setUnfolded([file], !isUnfolded)}
      >
        <FileLabel change={file} icon={hasLines ? chevron : "file"}>
          <span class="figure small">
            {!!added && <span class="lines-added">+{added}</span>}{" "}
            {!!deleted && <span class="lines-deleted">−{deleted}</span>}
          </span>
        </FileLabel>
      </button>
      {host.isEditor && (
        <button
          class="button quiet"
          title="Open in the diff editor"
          aria-label={`Open ${path} in the diff editor`}
          tabIndex={tabIndex}
          onClick={() => host.act({ kind: "openTeamDiff", root, run, file })}
        >
          <Icon icon="diff" />
        </button>
      )}
      {note && (
        <p class="signed small">
          <Icon icon="info" />
          {note}
        </p>
      )}
    </div>
  );
}

interface LineProps {
  line: DiffLine;
  spot?: Spot;
  tabIndex: number;
  /** Absent if the run can only be read. */
  onComment?: (spot: Spot) => void;
}

export function LineRow({ line: { kind, text }, spot, tabIndex, onComment }: LineProps) {
  const commenting = spot && onComment && asButton(() => onComment(spot));
  return (
    <div class={`review-line diff-${kind}`} tabIndex={spot && tabIndex} {...commenting}>
      <span class="review-number">{spot?.line}</span>
      <span>{diffSigns[kind]}</span>
      <span>{code(text)}</span>
    </div>
  );
}

/** A real button's text cannot be selected. A drag that selects some is no click. */
const asButton = (comment: () => void) => ({
  role: "button" as const,
  "aria-description": "Comment on this line",
  onClick: () => getSelection()?.isCollapsed !== false && comment(),
  onKeyDown: (event: KeyboardEvent) => {
    if (!["Enter", " "].includes(event.key) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    comment();
  },
});

function code(text: string) {
  const more = text.length - shownChars;
  return [exact(text.slice(0, shownChars)), more > 0 && <em> … and {count(more, "more character")}</em>];
}

interface CommentProps {
  spot: Spot;
  isAstray: boolean;
  text: string;
  onChange: (text: string) => void;
  onLeave: (isKept: boolean) => void;
}

export function CommentRow({ spot, isAstray, text, onChange, onLeave }: CommentProps) {
  const place = `${exact(spot.path)}, ${spot.deleted ? "deleted " : ""}line ${spot.line}`;
  const onKey = (event: KeyboardEvent) => {
    const isPlainEnter = event.key === "Enter" && !event.shiftKey && !event.ctrlKey && !event.metaKey;
    if (!isPlainEnter && event.key !== "Escape") return;
    event.preventDefault();
    onLeave(text.trim() !== "");
  };
  return (
    <div class="review-comment">
      {isAstray && (
        <p class="faint small">
          On {place}: <code>{code(spot.code.trim())}</code>
        </p>
      )}
      <TextBox
        label={`Comment on ${place}`}
        placeholder="Comment"
        value={text}
        onChange={onChange}
        onKey={onKey}
      />
      <Button icon="trash" label={`Delete the comment on ${place}`} onClick={() => onLeave(false)} />
    </div>
  );
}
