import type { RunView } from "../../../shared/protocol/protocol";

export interface Place {
  path: string;
  line?: number;
}

// Without a folder, only a known ending tells `main.go` from `fmt.Println`.
const endings =
  /\.(?:[cm]?[jt]sx?|go|mod|py|rb|rs|java|kt|swift|c|h|cc|cpp|hpp|cs|php|sh|sql|css|scss|html|vue|svelte|jsonl?|ya?ml|toml|xml|md|txt|lock|proto)$/i;
const place = /^((?:[A-Za-z]:)?[\p{L}\p{N}_./\\@+-]+?)(?:(?::|#L)(\d+)(?:[:-]L?\d+)?)?$/u;
const longestPath = 1024;

/** Reads `src/a.go`, `src/a.go:12` or `a.go#L12`. What is unlikely to be a file is undefined. */
export function parsePlace(text: string): Place | undefined {
  const [, path, line] = (text.length <= longestPath && place.exec(text)) || [];
  // Opening //host/share would reach another machine.
  if (path === undefined || /^[/\\]{2}/.test(path)) return undefined;
  const isFile = /[/\\]/.test(path) ? /\.[A-Za-z]\w{0,9}$/.test(path) : endings.test(path);
  if (!isFile) return undefined;
  return line === undefined ? { path } : { path, line: Number(line) };
}

/**
 * What a relative path is relative to; undefined if that copy is not on this machine.
 * Agents may work in a worktree, but no run reads its copy of .autodev/.
 */
export function folderOf(
  path: string,
  { root, worktree }: Pick<RunView, "root" | "worktree">,
): string | undefined {
  if (!worktree || worktree.missing || /^(\.[/\\])?\.autodev[/\\]/.test(path)) return root;
  if (worktree.elsewhere) return /^([A-Za-z]:)?[/\\]/.test(path) ? root : undefined;
  return worktree.prefix ? `${worktree.path}/${worktree.prefix}` : worktree.path;
}

/** The end of a long absolute path, such as a log's. Any other text is unchanged. */
export function shortened(text: string): string {
  return text.replace(/^(?:[A-Za-z]:)?[/\\]\S{30,}((?:[/\\][^/\\\s]+){2})$/, "…$1");
}

export function splitPath(path: string): { folder: string; name: string } {
  const slash = path.lastIndexOf("/");
  return { folder: path.slice(0, Math.max(slash, 0)), name: path.slice(slash + 1) };
}

export function isWebLink(url: string): boolean {
  return /^https?:\/\/[^\s/]/i.test(url);
}
