import { useState } from "preact/hooks";
import type { Change, Post } from "../../../../shared/protocol/protocol";
import { count, facts } from "../../text/figures";
import { DiffDialog } from "../dialogs/DiffDialog";
import { showRestore } from "../dialogs/PreviewDialog";
import { useSession, useStore, useTask } from "../hooks";
import { Button } from "../parts/Button";
import { Changes } from "../parts/Changes";
import { Problem } from "../parts/Status";

/** What a post was credited with; or for another move that left a checkpoint, its files on request. */
export function WorkCard({ post }: { post: Post }) {
  const session = useSession();
  const task = useTask();
  const readOnly = useStore(session.view)?.readOnly;
  const { seq, credit } = post;
  const turn = { seq, lane: session.lane, credited: credit !== undefined };
  const [changes, setChanges] = useState<Change[]>(post.changes ?? []);
  const fetchAll = () => task.run(async () => setChanges((await session.call("autodev/diff", turn)).files));
  const open = ({ path }: Change) =>
    session.host.isEditor
      ? session.host.act({ kind: "openDiff", root: session.root, run: session.run, ...turn, path })
      : session.dialog.set(<DiffDialog turn={turn} path={path} />);
  return (
    <div class="card">
      <div class="work-head spread">
        {credit ? (
          <span>
            {credit === "none" ? "Not credited" : "Credited"} <span class="faint">{evidence(post)}</span>
          </span>
        ) : (
          <button onClick={fetchAll}>
            <span class={changes.length > 0 ? undefined : "link"}>Changed files</span>
          </button>
        )}
        {post.checkpoint && !session.lane && !readOnly && (
          <Button
            icon="history"
            label={`Restore to post ${seq}`}
            onClick={() => showRestore(session, { seq })}
          />
        )}
      </div>
      {changes.length > 0 && (
        <Changes changes={changes} total={post.changed} onMore={fetchAll} onOpen={open} />
      )}
      <Problem text={task.problem} />
    </div>
  );
}

function evidence({ credit, changed = 0, snapshot }: Post): string {
  if (credit === "none") return "· no new change in the repository";
  return `· ${facts(count(changed, "file"), credit === "commit" ? snapshot?.head?.slice(0, 7) : "uncommitted")}`;
}
