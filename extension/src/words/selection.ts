export interface Excerpt {
  path: string;
  firstLine: number;
  lastLine: number;
  language: string;
  text: string;
}

/** A remark, then the file and lines, then the code in a fence that nothing in it can close. */
export function selectionMessage(
  remark: string,
  { path, firstLine, lastLine, language, text }: Excerpt,
): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  const lines = firstLine === lastLine ? firstLine : `${firstLine}-${lastLine}`;
  const code = text.replaceAll("\r\n", "\n").replace(/\n$/, "");
  return `${remark}\n\n\`${path}:${lines}\`\n\n${fence}${language}\n${code}\n${fence}`.trimStart();
}
