// What a dialog shows before the user agrees to something. Dialogs take plain text.
import type {
  BaselineView,
  Change,
  Config,
  Participant,
  Proposal,
  RestorePreview,
  WorktreeView,
} from "../../../shared/protocol/protocol";
import { overageWarning, payerFacts, payersOf } from "../../panel/state/capacity";
import { archiving, worktreeFate } from "../../panel/state/archive";
import { swarmTerms } from "../../panel/state/swarm";
import { count } from "../../panel/text/figures";
import { exact } from "../../panel/text/safe";
import { brief } from "./plain";

const shownLines = 8;

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** Whatever will be run is spelled out in full. */
export function proposalText(proposal: Proposal): string {
  const { team, first, edits, baseline, worktree } = proposal;
  return paragraphs(
    section("Goal", [brief(team.goal, 400)]),
    section("Team", team.participants.map(participantLine)),
    section("Swarm", swarmTerms(team)),
    section(
      "Paid for by",
      payersOf(proposal).map((payer) => `@${payer.name}: ${payer.problem ?? payerFacts(payer)}`),
    ),
    team.config.allowOverage && overageWarning,
    section("Checks", [
      ...team.config.checks.map(({ name, run }) => `${name}: ${run}`),
      ...(proposal.hookNotice ? [proposal.hookNotice] : []),
    ]),
    section("Gates", gateLines(team.config)),
    section("Alerts are sent by", team.config.notifyCommand ? [team.config.notifyCommand] : []),
    !first && section("Changed since you last confirmed", changeLines(edits)),
    worktree ? "The run works in a worktree of its own." : baselineText(baseline),
    `Agents will edit files and run commands as you, unattended, for up to ${count(team.config.maxTurns, "turn")}.`,
  );
}

function baselineText(baseline: BaselineView | undefined): string {
  return section(
    `Committed first, on ${baseline?.branch || "the detached HEAD"}`,
    changeLines(baseline?.changes ?? []),
  );
}

export function mergeText({ changes }: BaselineView): string {
  return section("Your own changes stay uncommitted", changeLines(changes));
}

export function archiveText(worktree: WorktreeView | undefined): string {
  return paragraphs(archiving, worktree && worktreeFate(worktree));
}

export function restoreText({ changes, spared, live }: RestorePreview): string {
  return paragraphs(
    section("Changes", changeLines(changes)),
    section("Left alone", capped(spared.map(({ path, why }) => `${path}, because it ${why}`))),
    live && "The run first ends its turn.",
    "The files as they are now are saved, so this can be undone. Commits and the thread stay, and the run is left paused.",
  );
}

function participantLine({ name, provider, model, writes, command }: Participant): string {
  const traits = [
    provider,
    model,
    writes ? "edits" : "reads and runs",
    command && `started as ${JSON.stringify(command)}`,
  ];
  return `${name}: ${traits.filter(Boolean).join(", ")}`;
}

function gateLines({ gateMode, gateAutoApprove }: Config): string[] {
  if (gateMode === "auto") return ["Irreversible actions are approved without asking you."];
  return [
    "Irreversible actions wait for your approval.",
    ...gateAutoApprove.map((pattern) => `Approved without asking: ${pattern}`),
  ];
}

function changeLines(changes: Change[]): string[] {
  return capped(changes.map(({ kind, path }) => `${path} (${kind})`));
}

function capped(lines: string[]): string[] {
  return lines.length > shownLines
    ? [...lines.slice(0, shownLines), `and ${lines.length - shownLines} more`]
    : lines;
}

/** Each item stays on its line, so that none can pass for another. */
function section(heading: string, lines: string[]): string {
  if (lines.length === 0) return "";
  return [`${exact(heading)}:`, ...lines.map((line) => `• ${exact(line).replaceAll("\n", "\\n")}`)].join(
    "\n",
  );
}
