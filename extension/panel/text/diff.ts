export interface DiffLine {
  kind: "added" | "deleted" | "same" | "hunk";
  text: string;
}

/** The lines of one file's unified diff, less its header. */
export function patchLines(patch: string): DiffLine[] {
  const lines = patch.replace(/\n$/, "").split("\n");
  const first = lines.findIndex((line) => line.startsWith("@@"));
  if (first < 0) return [];
  return lines.slice(first).map((line): DiffLine => {
    const text = line.slice(1).replace(/\r$/, "");
    if (line.startsWith("+")) return { kind: "added", text };
    if (line.startsWith("-")) return { kind: "deleted", text };
    return line.startsWith(" ") ? { kind: "same", text } : { kind: "hunk", text: line };
  });
}

/** All from the first line that differs to the last. It can be longer than the shortest diff, but hides nothing. */
export function editLines(before: string, after: string): DiffLine[] {
  const split = (text: string) => (text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/));
  const [old, now] = [split(before), split(after)];
  const shortest = Math.min(old.length, now.length);
  let head = 0;
  while (head < shortest && old[head] === now[head]) head++;
  let tail = 0;
  while (tail < shortest - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const middle = (lines: string[], kind: DiffLine["kind"]) =>
    lines.slice(head, lines.length - tail).map((text) => ({ kind, text }));
  return [...middle(old, "deleted"), ...middle(now, "added")];
}
