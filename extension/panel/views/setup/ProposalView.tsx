import type { Config, Participant, Proposal } from "../../../../shared/protocol/protocol";
import { overageWarning, payerFacts, payersOf } from "../../state/capacity";
import { swarmTerms } from "../../state/swarm";
import { editLines } from "../../text/diff";
import { count, facts } from "../../text/figures";
import { exact, line } from "../../text/safe";
import { Avatar } from "../parts/Author";
import { Diff } from "../parts/Diff";
import { Icon } from "../parts/Icon";
import { FileLink } from "../parts/Links";
import { Uncommitted } from "../parts/Uncommitted";
import { Section } from "./Section";

/** What the user is about to accept. Whatever will be run is spelled out exactly. */
export function ProposalView({ proposal }: { proposal: Proposal }) {
  const { team, baseline, seed, hookNotice } = proposal;
  const terms = swarmTerms(team);
  const hasChecks = team.config.checks.length > 0 || hookNotice !== undefined;
  const names = team.participants.map((member) => member.name);
  return (
    <>
      {!proposal.first &&
        proposal.edits.map((edit) => (
          <div class="stack">
            <p>
              {exact(edit.path)} <span class="faint small">{edit.kind}</span>
            </p>
            <Diff lines={editLines(edit.before, edit.after)} />
          </div>
        ))}
      <Section title="Goal">
        <p class="prose">{exact(team.goal.trim().replaceAll("\r\n", "\n"))}</p>
      </Section>
      <Section title="Team">
        {team.participants.map((member) => (
          <Member member={member} team={names} />
        ))}
      </Section>
      {terms.length > 0 && (
        <Section title="Swarm">
          {terms.map((term) => (
            <p class="prose">{exact(term)}</p>
          ))}
        </Section>
      )}
      <WorktreeSetup config={team.config} />
      <Payers proposal={proposal} />
      <Section title="Checks">
        {team.config.checks.map((check) => (
          <pre>{exact(`${check.name}: ${check.run}`)}</pre>
        ))}
        {hookNotice && <pre>{exact(hookNotice)}</pre>}
        <p class={hasChecks ? "faint small" : undefined}>
          {hasChecks ? "Change them in " : "None, so only the audit judges the work. Add yours to "}
          <FileLink place={{ path: ".autodev/config.json" }}>.autodev/config.json</FileLink>.
        </p>
      </Section>
      <Gates config={team.config} />
      {team.config.notifyCommand && (
        <Section title="Alerts are sent by">
          <pre>{exact(team.config.notifyCommand)}</pre>
        </Section>
      )}
      {seed && (
        <Section title="Worktree">
          <p>
            The run gets a worktree and a branch of its own, with a copy of your dependencies, .env and other
            ignored files.
          </p>
          <Uncommitted lead="It starts with a copy of your uncommitted changes:" pending={seed} />
        </Section>
      )}
      {baseline && (
        <Section title="Baseline">
          <Uncommitted
            lead={`Starting commits these changes on ${line(baseline.branch) || "the detached HEAD"}:`}
            pending={baseline}
          />
        </Section>
      )}
      <Caution>
        {`Agents will edit files and run commands as you, unattended. The run pauses after ${count(team.config.maxTurns, "turn")}.`}
      </Caution>
    </>
  );
}

function WorktreeSetup({ config: { laneSetup, laneCopy = [] } }: { config: Config }) {
  if (!laneSetup && laneCopy.length === 0) return null;
  return (
    <Section title="Each new worktree">
      {laneCopy.length > 0 && <pre>{exact(`Also gets a copy of: ${JSON.stringify(laneCopy)}`)}</pre>}
      {laneSetup && <pre>{exact(`Is set up by: ${laneSetup}`)}</pre>}
    </Section>
  );
}

function Member({ member, team }: { member: Participant; team: string[] }) {
  const { name, provider, model, writes, lead, command } = member;
  return (
    <div class="member">
      <Avatar name={name} team={team} />
      <div>
        <FileLink place={{ path: `.autodev/participants/${name}.md` }}>{exact(name)}</FileLink>{" "}
        <span class="faint small">
          {exact(facts(lead && "leads", provider, model, writes ? "edits" : "reads and runs"))}
        </span>
        {command && <pre>{exact(JSON.stringify(command))}</pre>}
      </div>
    </div>
  );
}

function Payers({ proposal }: { proposal: Proposal }) {
  const payers = payersOf(proposal);
  if (payers.length === 0) return null;
  return (
    <Section title="Paid for by">
      {payers.map((payer) => (
        <p class="payer signed">
          {payer.problem ? (
            <Icon name="error" tone="bad" />
          ) : (
            <Icon name={payer.metered ? "credit-card" : "key"} />
          )}
          <span>
            {exact(`@${payer.name}`)}{" "}
            <span class="faint small">{exact(payer.problem ?? payerFacts(payer))}</span>
          </span>
        </p>
      ))}
      {proposal.team.config.allowOverage && <Caution>{overageWarning}</Caution>}
    </Section>
  );
}

function Gates({ config: { gateMode, gateAutoApprove, gateAutoDeny } }: { config: Config }) {
  const list = (patterns: string[]) => exact(patterns.map((pattern) => JSON.stringify(pattern)).join(", "));
  return (
    <Section title="Gates">
      {gateMode === "auto" ? (
        <Caution>Irreversible actions are approved without asking you (gateMode is auto).</Caution>
      ) : (
        <p>An irreversible action, such as a push, waits for your approval.</p>
      )}
      {gateAutoApprove.length > 0 && <Caution>{`Approved without asking: ${list(gateAutoApprove)}`}</Caution>}
      {gateAutoDeny.length > 0 && <p>Always denied: {list(gateAutoDeny)}</p>}
    </Section>
  );
}

export function Caution({ children }: { children: string }) {
  return (
    <p class="signed">
      <Icon name="warning" tone="urgent" />
      {children}
    </p>
  );
}
