import { useState } from "preact/hooks";
import type { Change, Post } from "../../../../shared/protocol/protocol";
import { count, facts } from "../../text/figures";
import { useSession, useTask } from "../hooks";
import { Button } from "../parts/Button";
import { Changes } from "../parts/Changes";
import { Problem } from "../parts/Problem";

export function WorkCard({ post }: { post: Post }) {
  const session = useSession();
  const task = useTask();
  const { seq } = post;
  // A lane's files are its own until they are merged.
  const checkpoint = post.checkpoint && !session.lane;
  const [changes, setChanges] = useState<Change[]>(post.changes ?? []);
  const fetchAll = () =>
    task.run(async () => setChanges((await session.call("autodev/diff", { seq })).files));
  // Only a checkpoint keeps both sides of a change.
  const kept = checkpoint && { onMore: fetchAll, onOpen: ({ path }: Change) => session.showDiff(seq, path) };
  return (
    <div class="card">
      <div class="work-head">
        <span>
          {post.credit === "none" ? "Not credited" : "Credited"} <span class="faint">{evidence(post)}</span>
        </span>
        {checkpoint && (
          <Button
            kind="quiet"
            icon="history"
            label={`Restore to post ${seq}`}
            onClick={() => session.dialog.set({ kind: "restore", target: { seq } })}
          />
        )}
      </div>
      {changes.length > 0 && <Changes changes={changes} total={post.changed} {...kept} />}
      <Problem text={task.problem} />
    </div>
  );
}

function evidence({ credit, changed = 0, snapshot }: Post): string {
  if (credit === "none") return "· no new change in the repository";
  return `· ${facts(count(changed, "file"), credit === "commit" ? snapshot?.head?.slice(0, 7) : "uncommitted")}`;
}
