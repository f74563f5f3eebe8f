import { useState } from "preact/hooks";
import type { Change, Post } from "../../../../shared/protocol/protocol";
import { line } from "../../text/safe";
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
  const { seq, credit, note } = post;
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
        {credit && note ? (
          <span class="sentence">
            {note.sign?.label} <span class="faint">· {line(note.text)}</span>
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
