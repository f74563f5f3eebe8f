import type { AccountHandoff, HandoffSide } from "../../../../shared/protocol/protocol";
import { line } from "../../text/safe";
import { CapacityLine } from "../parts/CapacityLine";
import { Icon } from "../parts/Icon";
import { OpenFile } from "../parts/OpenFile";

export function HandoffCard({ handoff }: { handoff: AccountHandoff }) {
  const { from, to, accepted, intentMissing, packet } = handoff;
  return (
    <div class="card" role="group" aria-label="Handoff">
      <div class="work-head spread">
        <span class="signed">
          <Icon icon={accepted ? "pass" : "warning"} tone={accepted ? "good" : "urgent"} />
          {accepted ? "Packet accepted" : "Packet not accepted"}
        </span>
        <OpenFile path={packet} what="packet" />
      </div>
      <dl class="card-body pairs">
        <Side label={from.account === to.account ? "On" : "From"} side={from} />
        {from.account !== to.account && <Side label="To" side={to} />}
        {intentMissing && (
          <>
            <dt class="faint">Intent</dt>
            <dd>Missing, as the agent could not write it</dd>
          </>
        )}
      </dl>
    </div>
  );
}

function Side({ label, side }: { label: string; side: HandoffSide }) {
  return (
    <>
      <dt class="faint">{label}</dt>
      <dd>
        <CapacityLine text={side.capacity} /> <span class="faint roomy">· {line(side.provider)}</span>
      </dd>
    </>
  );
}
