import type { HandoffReason, Post, Sign } from "../../../shared/protocol/protocol";

const reasons: Record<HandoffReason, string> = {
  capacity_critical: "capacity critical",
  capacity_low: "capacity low",
  context_pressure: "context filling up",
  usage_limit: "usage limit",
  lead_handover: "lead handover",
};

const reasonOf = (reason: HandoffReason): string => reasons[reason] ?? reason;

const asksUser = (post: Post) => post.kind === "say" && post.handoff === "user";

/** What a post does; undefined for one that only says something. */
export function moveOf(post: Post): Sign | undefined {
  if (post.review?.accepted) return { icon: "pass-filled", label: "accepted", tone: "good" };
  if (post.review) return { icon: "error", label: "rejected", tone: "bad" };
  if (post.verdict?.approved) return { icon: "check", label: "approved", tone: "good" };
  if (post.verdict) return { icon: "circle-slash", label: "denied", tone: "bad" };
  if (post.notice) return { icon: "bell", label: "notice", tone: "urgent" };
  if (post.answer) return { icon: "reply", label: "answered" };
  if (post.restored) return { icon: "history", label: "restored", tone: "active" };
  if (post.accountHandoff)
    return { icon: "arrow-swap", label: reasonOf(post.accountHandoff.reason), tone: "active" };
  if (asksUser(post)) return { icon: "question", label: "asks you", tone: "urgent" };
  switch (post.kind) {
    case "say":
      return undefined;
    case "work_done":
      return post.credit === "none"
        ? { icon: "circle-large", label: "work done", tone: "urgent" }
        : { icon: "git-commit", label: "work done", tone: "good" };
    case "handoff":
      return { icon: "arrow-swap", label: "handoff" };
    case "wait":
      return { icon: "clockface", label: "wait" };
    case "gate":
      return { icon: "shield", label: "gate", tone: "urgent" };
    case "done":
      return { icon: "verified", label: "done", tone: "active" };
    default:
      return { icon: "circle-small", label: post.kind };
  }
}

/** Whom a post is addressed to or hands over to, if that is someone else. */
export function addresseeOf(post: Post): string | undefined {
  if (post.to) return post.to;
  return post.handoff && post.handoff !== post.from && !asksUser(post) ? post.handoff : undefined;
}

/** A post's accessible name. */
export function nameOf(post: Post): string {
  const move = moveOf(post);
  return `Post ${post.seq} from ${post.from}${move ? `, ${move.label}` : ""}`;
}
