import type { Capacity, HandoffReason, Payer, Proposal, Window } from "../../../shared/protocol/protocol";
import { facts, moment } from "../text/figures";
import type { Tone } from "./moves";

const tones: Record<string, Tone> = { ok: "good", low: "urgent", critical: "bad" };

export const toneOf = (level: string | undefined): Tone => tones[level ?? ""] ?? "plain";

/** The level in a capacity line, which is all that a handoff keeps of a reading. */
export const levelIn = (line: string): string | undefined => /^capacity=(\w+)/.exec(line)?.[1];

export const percentLeft = ({ usedPercent }: Window): number =>
  Math.floor(Math.min(Math.max(100 - usedPercent, 0), 100));

/** Why no work may start on an account, or why it has no reading. Empty if all is well. */
export function obstacle({ bar, reason = "", resetsAt }: Capacity, now: number): string {
  if (bar === "login") return `Set aside: ${reason}`;
  if (bar) return resetsAt ? `Spent until ${moment(resetsAt, now)}: ${reason}` : `Spent: ${reason}`;
  return reason && `Unknown: ${reason}`;
}

const reasons: Record<HandoffReason, string> = {
  capacity_critical: "capacity critical",
  capacity_low: "capacity low",
  context_pressure: "context filling up",
  usage_limit: "usage limit",
  lead_handover: "lead handover",
};

export const reasonOf = (reason: HandoffReason): string => reasons[reason] ?? reason;

/** A program of the user's own has no account to show, unless they declared one. */
export function payersOf({ payers = [] }: Proposal): Payer[] {
  return payers.filter((payer) => payer.name !== "command" || payer.probe || payer.dir);
}

/** Whose login it is, and who spends it. */
export function payerFacts({ provider, dir, metered, usedBy }: Payer): string {
  return facts(
    provider,
    dir ? `profile ${dir}` : "default login",
    metered && "paid per use",
    usedBy ? `for ${new Intl.ListFormat("en-GB").format(usedBy)}` : "in the pool",
  );
}

export const overageWarning = "Work goes on at your expense once a plan is used up (allowOverage is set).";
