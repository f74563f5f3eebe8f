import type { Post } from "../../../../shared/protocol/protocol";
import { showRestore } from "../dialogs/PreviewDialog";
import { useSession, useStore } from "../hooks";
import { Button } from "../parts/Button";
import { Icon } from "../parts/Icon";
import { Markdown, Typed } from "../parts/Markdown";
import { Time } from "../parts/Time";
import { Byline } from "./Byline";
import { GateCard } from "./GateCard";
import { HandoffCard } from "./HandoffCard";
import { WorkCard } from "./WorkCard";

export function PostRow({ post }: { post: Post }) {
  return (
    <div class={post.from === "user" || post.from === "system" ? `post by-${post.from}` : "post"}>
      <Byline from={post.from} move={post.sign} to={post.addressee}>
        {(post.from === "user" || post.answer) && <ReadMark seq={post.seq} />}
        <span class="roomy">#{post.seq} · </span>
        <Time ts={post.ts} />
      </Byline>
      {post.from === "user" ? <Typed text={post.text} /> : <Markdown text={post.text} />}
      {post.kind === "gate" && <GateCard post={post} />}
      {(post.credit || (post.checkpoint && !post.restored)) && <WorkCard post={post} />}
      {post.note && post.ends && <HandoffCard note={post.note} ends={post.ends} />}
      {post.restored && <Undo post={post} />}
    </div>
  );
}

function ReadMark({ seq }: { seq: number }) {
  const view = useStore(useSession().view);
  if (!view?.readSigns) return null;
  const sign = view.readSigns[view.unread?.includes(seq) ? "unread" : "read"];
  return (
    <span class="read-mark">
      <Icon {...sign} />
      {sign.label}
    </span>
  );
}

/** Only the last restore can be undone. */
function Undo({ post }: { post: Post }) {
  const session = useSession();
  const { items, hasNewer } = useStore(session.thread.stretch);
  const readOnly = useStore(session.view)?.readOnly;
  if (readOnly || hasNewer || items.findLast((item) => item.restored)?.seq !== post.seq) return null;
  return (
    <div class="actions">
      <Button icon="discard" onClick={() => showRestore(session, { seq: 0, undo: true })}>
        Undo restore
      </Button>
    </div>
  );
}
