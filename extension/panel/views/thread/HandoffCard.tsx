import type { HandoffEnd, Line } from "../../../../shared/protocol/protocol";
import { Headroom } from "../parts/Headroom";
import { Icon } from "../parts/Icon";
import { OpenFile } from "../parts/OpenFile";

export function HandoffCard({ note: { sign, path }, ends }: { note: Line; ends: HandoffEnd[] }) {
  return (
    <div class="card" role="group" aria-label="Handoff">
      <div class="work-head spread">
        <span class="signed">
          {sign && <Icon {...sign} />}
          <span class="sentence">{sign?.label}</span>
        </span>
        {path && <OpenFile path={path} what="packet" />}
      </div>
      <dl class="card-body pairs">
        {ends.map(({ label, headroom }) => (
          <>
            <dt class="faint">{label}</dt>
            <dd>
              <Headroom of={headroom} />
            </dd>
          </>
        ))}
      </dl>
    </div>
  );
}
