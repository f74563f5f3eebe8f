import type { BaselineView } from "../../../../shared/protocol/protocol";
import { line } from "../../text/safe";
import { Changes } from "./Changes";

export function Uncommitted({ lead, pending }: { lead: string; pending: BaselineView }) {
  return (
    <>
      {pending.changes.length > 0 && (
        <>
          <p>{lead}</p>
          <div class="card">
            <Changes changes={pending.changes} />
          </div>
        </>
      )}
      {pending.leftOut?.map(({ path, why }) => (
        <p class="faint small">{line(`${path} is left out because it ${why}.`)}</p>
      ))}
    </>
  );
}
