import type { Post } from "../../../shared/protocol/protocol";

/** A post's accessible name. */
export function nameOf(post: Post): string {
  return `Post ${post.seq} from ${post.from}${post.sign ? `, ${post.sign.label}` : ""}`;
}
