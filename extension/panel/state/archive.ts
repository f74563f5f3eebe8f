// What a new run does with the last, in the words of every dialog that asks.
import type { WorktreeView } from "../../../shared/protocol/protocol";
import { line } from "../text/safe";

export const archiving =
  "The thread, feed, goal, memory and unread messages are archived, and the team's entries leave the memory. Your own notes, your files and the team stay.";

export function worktreeFate({ branch, kept }: WorktreeView): string {
  return line(
    kept
      ? `Its branch ${branch} is kept, because it ${kept}.`
      : `Its worktree and the branch ${branch} are removed: they hold nothing that you lack.`,
  );
}

export function goalKept(path: string): string {
  return line(`This goal replaces another in .autodev/goal.md. A copy of that one will be kept as ${path}`);
}
