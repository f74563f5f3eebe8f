export interface DiffLine {
  kind: "added" | "deleted" | "same" | "hunk";
  text: string;
}

export const diffSigns = { added: "+", deleted: "-", same: " ", hunk: " " };

/** The lines of one file's unified diff, less its header. */
export function patchLines(patch: string): DiffLine[] {
  const lines = patch.replace(/\n$/, "").split("\n");
  const first = lines.findIndex((line) => line.startsWith("@@"));
  if (first < 0) return [];
  const shown = lines.slice(first);
  // A carriage return is noise where every line has one, and else may be all that changed.
  const isCRLF = shown.every((line) => line.endsWith("\r") || !/^[-+ ]/.test(line));
  return shown.map((line): DiffLine => {
    const text = line.slice(1, isCRLF ? -1 : undefined);
    if (line.startsWith("+")) return { kind: "added", text };
    if (line.startsWith("-")) return { kind: "deleted", text };
    return line.startsWith(" ") ? { kind: "same", text } : { kind: "hunk", text: line };
  });
}
