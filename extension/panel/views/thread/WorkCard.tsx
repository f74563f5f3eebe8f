import { useState } from "preact/hooks";
import type { Change, Post } from "../../../../shared/protocol/protocol";
import { count, facts } from "../../text/figures";
import { useSession, useStore, useTask } from "../hooks";
import { Button } from "../parts/Button";
import { Changes } from "../parts/Changes";
import { Problem } from "../parts/Problem";

/** What a post was credited with; or for another move that left a checkpoint, its files on request. */
export function WorkCard({ post }: { post: Post }) {
  const session = useSession();
  const task = useTask();
  const readOnly = useStore(session.view)?.readOnly;
  const { seq, credit } = post;
  const turn = { seq, lane: session.lane, credited: credit !== undefined };
  const [changes, setChanges] = useState<Change[]>(post.changes ?? []);
  const fetchAll = () => task.run(async () => setChanges((await session.call("autodev/diff", turn)).files));
  return (
    <div class="card">
      <div class="work-head">
        {credit ? (
          <span>
            {credit === "none" ? "Not credited" : "Credited"} <span class="faint">{evidence(post)}</span>
          </span>
        ) : (
          <button type="button" onClick={fetchAll}>
            <span class={changes.length > 0 ? undefined : "link"}>Changed files</span>
          </button>
        )}
        {post.checkpoint && !session.lane && !readOnly && (
          <Button
            kind="quiet"
            icon="history"
            label={`Restore to post ${seq}`}
            onClick={() => session.previewRestore({ seq })}
          />
        )}
      </div>
      {changes.length > 0 && (
        <Changes
          changes={changes}
          total={post.changed}
          onMore={fetchAll}
          onOpen={({ path }) => session.showDiff(turn, path)}
        />
      )}
      <Problem text={task.problem} />
    </div>
  );
}

function evidence({ credit, changed = 0, snapshot }: Post): string {
  if (credit === "none") return "· no new change in the repository";
  return `· ${facts(count(changed, "file"), credit === "commit" ? snapshot?.head?.slice(0, 7) : "uncommitted")}`;
}
