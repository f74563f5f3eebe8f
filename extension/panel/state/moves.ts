import type { Post } from "../../../shared/protocol/protocol";

const asksUser = (post: Post) => post.kind === "say" && post.handoff === "user";

/** Whom a post is addressed to or hands over to, if that is someone else. */
export function addresseeOf(post: Post): string | undefined {
  if (post.to) return post.to;
  return post.handoff && post.handoff !== post.from && !asksUser(post) ? post.handoff : undefined;
}

/** A post's accessible name. */
export function nameOf(post: Post): string {
  return `Post ${post.seq} from ${post.from}${post.sign ? `, ${post.sign.label}` : ""}`;
}
