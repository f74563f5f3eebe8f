export interface Source {
  path: string;
  language: string;
  /** Which copy of the file it is, unless it is the one that the team works on. */
  copy?: string;
}

export interface Excerpt {
  firstLine: number;
  lastLine: number;
  text: string;
}

/** A remark, then each excerpt's file and lines, and its code in a fence that nothing in it can close. */
export function selectionMessage(
  remark: string,
  { path, language, copy }: Source,
  excerpts: Excerpt[],
): string {
  const quotes = excerpts.map(({ firstLine, lastLine, text }) => {
    const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
    const fence = "`".repeat(longestRun + 1);
    const lines = firstLine === lastLine ? firstLine : `${firstLine}-${lastLine}`;
    const code = text.replaceAll("\r\n", "\n").replace(/\n$/, "");
    return `\`${path}:${lines}\`${copy ? `, ${copy}` : ""}\n\n${fence}${language}\n${code}\n${fence}`;
  });
  return [remark, ...quotes].join("\n\n").trimStart();
}
