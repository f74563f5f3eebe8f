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
