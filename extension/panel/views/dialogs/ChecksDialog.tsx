import type { CheckRow } from "../../../../shared/protocol/protocol";
import { line, safe } from "../../text/safe";
import { useSession, useStore } from "../hooks";
import { Icon } from "../parts/Icon";
import { OpenFile } from "../parts/OpenFile";
import { Dialog } from "./Dialog";

/** The latest pass over the user's checks. */
export function ChecksDialog() {
  const view = useStore(useSession().view);
  return (
    <Dialog title="Checks" subject={{ value: view && (view.checkRows ?? []) }}>
      {(rows) => rows.map((row) => <Check key={row.line.sign?.label} {...row} />)}
    </Dialog>
  );
}

function Check({ line: { sign, text, detail, path }, output }: CheckRow) {
  const name = line(sign?.label ?? "");
  return (
    <div class="card" role="group" aria-label={`Check ${name}`}>
      <div class="work-head spread">
        <span class="signed">
          {sign && <Icon {...sign} />}
          <span>
            {name} <span class="faint">{detail}</span>
          </span>
        </span>
        {path && <OpenFile path={path} what={`log of ${name}`} />}
      </div>
      {(text || output) && (
        <div class="card-body stack">
          <p>{line(text)}</p>
          {output && <pre>{safe(output)}</pre>}
        </div>
      )}
    </div>
  );
}
