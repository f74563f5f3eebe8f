import type { AgentHealth, Diagnosis } from "../../../../shared/protocol/protocol";
import { line } from "../../text/safe";
import type { Answer } from "../hooks";
import { Button } from "../parts/Button";
import { Command } from "../parts/Command";
import { Icon } from "../parts/Icon";
import { Pending, Problem } from "../parts/Status";
import { Prose } from "../parts/Markdown";
import { Section } from "../parts/Sections";

const products: Record<string, string> = {
  claude: "Claude Code",
  codex: "Codex",
  gemini: "Gemini CLI",
  opencode: "opencode",
};

export function Agents({ diagnosis: { value, problem, busy, again } }: { diagnosis: Answer<Diagnosis> }) {
  const agents = value?.agents ?? [];
  // One agent is enough, so once one is ready the others step aside.
  const spare = agents.some((agent) => !agent.problem)
    ? agents.filter((agent) => !agent.installed && agent.provider in products)
    : [];
  const show = (agent: AgentHealth) => <Agent agent={agent} />;
  return (
    <Section
      title="Agents"
      action={<Button icon={busy ? "loading" : "refresh"} label="Look again" onClick={again} />}
    >
      <Problem text={problem} />
      {!value && !problem && <Pending text="Looking for agents…" />}
      {agents.filter((agent) => !spare.includes(agent)).map(show)}
      {spare.length > 0 && (
        <details>
          <summary class="small">{spare.length} more can be installed</summary>
          <div class="stack">{spare.map(show)}</div>
        </details>
      )}
    </Section>
  );
}

function Agent({ agent }: { agent: AgentHealth }) {
  const { installed, problem, fix } = agent;
  return (
    <div class="signed">
      {!problem && <Icon icon="pass-filled" tone="good" />}
      {problem && (installed ? <Icon icon="warning" tone="urgent" /> : <Icon icon="circle-large" />)}
      <div class="stack agent">
        <p>
          {products[agent.provider] ?? line(agent.command?.join(" ") ?? agent.provider)}{" "}
          <span class="faint small">{installed ? line(agent.version ?? "") : "not installed"}</span>
        </p>
        {problem && (installed || !fix) && <Prose text={problem} />}
        {fix && <Command text={fix} />}
      </div>
    </div>
  );
}
