import type { AgentRow, Diagnosis } from "../../../../shared/protocol/protocol";
import { line } from "../../text/safe";
import type { Answer } from "../hooks";
import { Button } from "../parts/Button";
import { Command } from "../parts/Command";
import { Icon } from "../parts/Icon";
import { Pending, Problem } from "../parts/Status";
import { Prose } from "../parts/Markdown";
import { Section, Sections } from "../parts/Sections";

export function Agents({ diagnosis: { value, problem, busy, again } }: { diagnosis: Answer<Diagnosis> }) {
  const agents = value?.agentRows ?? [];
  const spare = agents.filter((agent) => agent.spare);
  const show = (agent: AgentRow) => <Agent {...agent} />;
  return (
    <Section
      title="Agents"
      action={<Button icon={busy ? "loading" : "refresh"} label="Look again" onClick={again} />}
    >
      <Problem text={problem} />
      {!value && !problem && <Pending text="Looking for agents…" />}
      {agents.filter((agent) => !agent.spare).map(show)}
      {spare.length > 0 && (
        <details>
          <summary class="small">{spare.length} more can be installed</summary>
          <div class="stack">{spare.map(show)}</div>
        </details>
      )}
      <Sections sections={value?.outcome ?? []} />
    </Section>
  );
}

function Agent({ line: { sign, text }, problem, fix }: AgentRow) {
  return (
    <div class="signed">
      {sign && <Icon {...sign} />}
      <div class="stack agent">
        <p>
          {line(sign?.label ?? "")} <span class="faint small">{line(text)}</span>
        </p>
        {problem && <Prose text={problem} />}
        {fix && <Command text={fix} />}
      </div>
    </div>
  );
}
