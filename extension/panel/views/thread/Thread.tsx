import type { ComponentChildren } from "preact";
import type { Post } from "../../../../shared/protocol/protocol";
import { nameOf } from "../../state/moves";
import { useSession } from "../hooks";
import { LogList } from "../LogList";
import { PostRow } from "./PostRow";
import { Present } from "./Present";

const show = (post: Post) => <PostRow post={post} />;

export function Thread({ ifEmpty = "No posts yet." }: { ifEmpty?: ComponentChildren }) {
  return (
    <LogList label="Thread" log={useSession().thread} estimate={90} nameOf={nameOf} show={show}>
      <Present ifEmpty={ifEmpty} />
    </LogList>
  );
}
