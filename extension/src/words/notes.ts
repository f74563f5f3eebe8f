import type { FileDiff } from "../../../shared/protocol/protocol";
import { brief } from "./plain";

const shownNotes = 5;

/** What the editor's diff of several files does not show of them. Empty if it shows all. */
export function diffNotes(files: Pick<FileDiff, "path" | "note">[]): string {
  const notes = files.flatMap(({ path, note }) => (note ? [`${brief(path)}: ${note}.`] : []));
  const more = notes.length - shownNotes;
  return [...notes.slice(0, shownNotes), ...(more > 0 ? [`And ${more} more.`] : [])].join(" ");
}
