import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Comment, Report } from "../../../../shared/protocol/protocol";
import { isSame, keyOf, rowsOf, type Row, type Spot } from "../../state/review";
import { exact } from "../../text/safe";
import { Problem } from "../parts/Status";
import { useVirtualRows } from "../useVirtualRows";
import { Outcome } from "./Outcome";
import { CommentRow, FileRow, LineRow } from "./rows";
import { usePatches } from "./usePatches";

const estimates = { outcome: 300, file: 33, line: 18, comment: 40 };

interface Props {
  report: Report;
  comments: Comment[];
  setComments: (all: Comment[]) => void;
  readOnly?: boolean;
  onSend: () => void;
}

/** One list from the outcome to the last line. Only the rows in view are in the page. */
export function ReviewList({ report, comments, setComments, readOnly, onSend }: Props) {
  const files = report.changes;
  const patches = usePatches(files);
  const rows = useMemo(
    () => rowsOf(files, (file) => (patches.isUnfolded(file) && patches.linesOf(file)) || [], comments),
    [patches.revision, comments.map(keyOf).join()],
  );
  const [cursor, setCursor] = useState<{ key: string; takesFocus?: boolean }>();
  const at = useMemo(() => rows.findIndex(({ key }) => key === cursor?.key), [rows, cursor]);
  const tabStop = at < 0 ? rows.findIndex(({ kind }) => kind === "file") : at;

  // The outcome keeps what the user has unfolded in it, and the cursor's row keeps the focus.
  const { virtualizer, scroller, shown, focus } = useVirtualRows(rows, ({ key }) => key, [0, tabStop], {
    estimateSize: (index) => estimates[rows[index]?.kind ?? "line"],
    overscan: 10,
    scrollPaddingStart: 24,
  });
  // A row that is partly in view grows downwards.
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = ({ end }) =>
    end <= (virtualizer.scrollOffset ?? 0);
  useLayoutEffect(() => void (cursor?.takesFocus && focus(at, ":is(textarea, [tabindex])")), [cursor]);

  const goTo = (row: Pick<Row, "key"> | undefined) => row && setCursor({ key: row.key, takesFocus: true });
  const commentOn = (spot: Spot) => {
    const kept = comments.filter((comment) => comment.text.trim() || isSame(comment, spot));
    setComments(kept.some((comment) => isSame(comment, spot)) ? kept : [...kept, { ...spot, text: "" }]);
    goTo({ key: keyOf(spot) });
  };
  const onKeyDown = (event: KeyboardEvent, index: number) => {
    const isStop = (row: Row) => row.kind === "file" || (row.kind === "line" && row.spot !== undefined);
    const isFile = (row: Row) => row.kind === "file";
    const move = {
      ArrowDown: () => rows.find((row, i) => i > index && isStop(row)),
      ArrowUp: () => rows.findLast((row, i) => i < index && isStop(row)),
      PageDown: () => rows.find((row, i) => i > index && isFile(row)),
      PageUp: () => rows.findLast((row, i) => i < index && isFile(row)),
      Home: () => rows.find(isFile),
      End: () => rows.findLast(isStop),
    }[event.key];
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) onSend();
    else if (move && !(event.target instanceof HTMLTextAreaElement)) goTo(move());
    else return;
    event.preventDefault();
  };

  const draw = (row: Row, index: number) => {
    const tabIndex = index === tabStop ? 0 : -1;
    switch (row.kind) {
      case "outcome":
        return <Outcome report={report} patches={patches} readOnly={readOnly} />;
      case "file":
        return <FileRow file={row.file} patches={patches} tabIndex={tabIndex} />;
      case "line":
        return <LineRow {...row} tabIndex={tabIndex} onComment={readOnly ? undefined : commentOn} />;
      case "comment": {
        const isThis = (comment: Comment) => isSame(comment, row.spot);
        const text = comments.find(isThis)?.text ?? "";
        const leave = (isKept: boolean) => {
          if (!isKept) setComments(comments.filter((comment) => !isThis(comment)));
          goTo(index > 1 ? rows[index - 1] : rows[index + 1]);
        };
        const change = (text: string) => setComments(comments.map((c) => (isThis(c) ? { ...c, text } : c)));
        return <CommentRow {...row} text={text} onChange={change} onLeave={leave} />;
      }
    }
  };

  const top = rows[virtualizer.range?.startIndex ?? 0];
  return (
    <div class="log review">
      <div class="log-scroller" ref={scroller}>
        <div class="log-rows" style={{ height: `${virtualizer.getTotalSize() + 8}px` }}>
          {shown.map(({ item, key, index, attributes }) => (
            <div
              key={key}
              {...attributes}
              onFocusIn={() => index > 0 && index !== at && setCursor({ key: item.key })}
              onKeyDown={(event) => index > 0 && onKeyDown(event, index)}
            >
              {draw(item, index)}
            </div>
          ))}
        </div>
      </div>
      <div class="review-above">
        {(top?.kind === "line" || top?.kind === "comment") && top.file && (
          <p class="one-line small" aria-hidden="true">
            {exact(top.file.path)}
          </p>
        )}
        <Problem text={patches.problem} />
      </div>
    </div>
  );
}
