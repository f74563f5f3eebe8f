import { defaultRangeExtractor, elementScroll, type Range } from "@tanstack/virtual-core";
import { useCallback, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Comment, Report } from "../../../../shared/protocol/protocol";
import { isSame, keyOf, rowsOf, type Row, type Spot } from "../../state/review";
import { exact } from "../../text/safe";
import { Button } from "../parts/Button";
import { Problem } from "../parts/Problem";
import { useVirtualizer } from "../useVirtualizer";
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
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useMemo(
    () => rowsOf(files, (file) => (patches.isUnfolded(file) && patches.linesOf(file)) || [], comments),
    [patches.revision, comments.map(keyOf).join()],
  );
  const [cursor, setCursor] = useState<{ key: string; takesFocus?: boolean }>();
  const at = useMemo(() => rows.findIndex(({ key }) => key === cursor?.key), [rows, cursor]);
  const tabStop = at < 0 ? rows.findIndex(({ kind }) => kind === "file") : at;

  const virtualizer = useVirtualizer<string>({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? "", [rows]),
    estimateSize: (index) => estimates[rows[index]?.kind ?? "line"],
    overscan: 10,
    scrollPaddingStart: 24,
    scrollToFn: elementScroll,
    // The outcome keeps what the user has unfolded in it, and the cursor's row keeps the focus.
    rangeExtractor: useCallback(
      (range: Range) =>
        [...new Set([0, Math.max(tabStop, 0), ...defaultRangeExtractor(range)])].sort((a, b) => a - b),
      [tabStop],
    ),
  });
  // A row that is partly in view grows downwards.
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = ({ end }) =>
    end <= (virtualizer.scrollOffset ?? 0);
  useLayoutEffect(() => {
    if (!cursor?.takesFocus) return;
    const target = scroller.current?.querySelector<HTMLElement>(
      `[data-index="${at}"] :is(textarea, [tabindex])`,
    );
    target?.focus({ preventScroll: true });
    virtualizer.scrollToIndex(at);
  }, [cursor]);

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

  const anyUnfolded = files.some(patches.isUnfolded);
  const draw = (row: Row, index: number) => {
    const tabIndex = index === tabStop ? 0 : -1;
    switch (row.kind) {
      case "outcome":
        return (
          <Outcome report={report} readOnly={readOnly}>
            <Button
              kind="quiet"
              icon={anyUnfolded ? "collapse-all" : "expand-all"}
              label={anyUnfolded ? "Fold all files" : "Unfold all files"}
              onClick={() => patches.setUnfolded(files, !anyUnfolded)}
            />
          </Outcome>
        );
      case "file":
        return <FileRow file={row.file} patches={patches} tabIndex={tabIndex} />;
      case "line":
        return (
          <LineRow
            line={row.line}
            spot={row.spot}
            tabIndex={tabIndex}
            onComment={readOnly ? undefined : commentOn}
          />
        );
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
          {virtualizer.getVirtualItems().map(({ key, index, start }) => {
            const row = rows[index];
            return (
              row && (
                <div
                  key={key}
                  ref={virtualizer.measureElement}
                  class="log-row"
                  style={{ top: `${start}px` }}
                  data-index={index}
                  onFocusIn={() => index > 0 && index !== at && setCursor({ key })}
                  onKeyDown={(event) => index > 0 && onKeyDown(event, index)}
                >
                  {draw(row, index)}
                </div>
              )
            );
          })}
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
