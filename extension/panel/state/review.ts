// The team's diff and the user's comments on it, as the rows of one list.
import type { Comment, FileDiff } from "../../../shared/protocol/protocol";
import { patchLines, type DiffLine } from "../text/diff";

/** A line that a comment can be about. */
export type Spot = Omit<Comment, "text">;

export type Row = { key: string } & (
  | { kind: "outcome" }
  | { kind: "file"; file: FileDiff }
  | { kind: "line"; file: FileDiff; line: DiffLine; spot?: Spot }
  /** `file` is absent if the change no longer has it, and `isAstray` set if the line is not above it. */
  | { kind: "comment"; file?: FileDiff; spot: Spot; isAstray: boolean }
);

/** A file with more changed lines begins folded, and so does each that would take the total past the second. */
const unfoldedInFile = 1000;
const unfoldedInAll = 20_000;

export const sizeOf = ({ added = 0, deleted = 0 }: FileDiff) => added + deleted;

/** Changes whenever the file's patch does. */
export const versionOf = ({ path, before, after }: FileDiff) => `${before?.hash} ${after?.hash} ${path}`;

export const keyOf = ({ path, line, deleted = false, code }: Spot) =>
  JSON.stringify([path, line, deleted, code]);

export function unfoldedAtFirst(files: FileDiff[]): Set<string> {
  let room = unfoldedInAll;
  const fits = (size: number) => size <= Math.min(room, unfoldedInFile) && (room -= size) >= 0;
  return new Set(files.filter((file) => fits(sizeOf(file))).map(({ path }) => path));
}

export function lineRows(file: FileDiff, patch: string): Row[] {
  let [before, after] = [0, 0];
  return patchLines(patch).map((line, i): Row => {
    const row = { key: `line ${i} ${file.path}`, kind: "line", file, line } as const;
    if (line.kind === "hunk") {
      const starts = /^@@ -(\d+)\S* \+(\d+)/.exec(line.text);
      if (starts) [before, after] = [Number(starts[1]), Number(starts[2])];
      return row;
    }
    const deleted = line.kind === "deleted";
    const spot = { path: file.path, line: deleted ? before : after, deleted, code: line.text };
    if (line.kind !== "added") before++;
    if (!deleted) after++;
    return { ...row, spot };
  });
}

/** Every comment has a row, so that none is sent unseen: under its line, or else under its file, or else first. */
export function rowsOf(files: FileDiff[], linesOf: (file: FileDiff) => Row[], spots: Spot[]): Row[] {
  const paths = new Set(files.map(({ path }) => path));
  const comment = (spot: Spot, isAstray: boolean, file?: FileDiff): Row => ({
    key: keyOf(spot),
    kind: "comment",
    file,
    spot,
    isAstray,
  });
  const rows = files.flatMap((file): Row[] => {
    const astray = new Set(spots.filter(({ path }) => path === file.path));
    const lines = linesOf(file).flatMap((row) => {
      const spot = row.kind === "line" && [...astray].find((spot) => isSame(spot, row.spot));
      return spot && astray.delete(spot) ? [row, comment(spot, false, file)] : row;
    });
    const header: Row = { key: `file ${file.path}`, kind: "file", file };
    return [header, ...[...astray].map((spot) => comment(spot, true, file)), ...lines];
  });
  const orphans = spots.filter(({ path }) => !paths.has(path)).map((spot) => comment(spot, true));
  return [{ key: "outcome", kind: "outcome" }, ...orphans, ...rows];
}

export function isSame(a: Spot, b: Spot | undefined): boolean {
  return a.line === b?.line && keyOf(a) === keyOf(b);
}
