import { nameOf } from "../state/moves";
import { line } from "../text/safe";
import { useSession, useStore } from "./hooks";

const spokenChars = 200;

/** Tells a screen reader of a new status or post. Rows that scrolling brings in are not news. */
export function Announcer({ status }: { status: string }) {
  const post = useStore(useSession().arrival);
  return (
    <div class="unseen" aria-live="polite">
      <p>{`Status: ${status}`}</p>
      <p>{post && `${nameOf(post)}: ${line(post.text.slice(0, spokenChars))}`}</p>
    </div>
  );
}
