import type { CheckResult } from "../../../../shared/protocol/protocol";
import { duration, facts } from "../../text/figures";
import { line, safe } from "../../text/safe";
import { useSession, useStore } from "../hooks";
import { Icon } from "../parts/Icon";
import { OpenFile } from "../parts/OpenFile";
import { Dialog } from "./Dialog";

/** The latest pass over the user's checks. */
export function ChecksDialog() {
  const view = useStore(useSession().view);
  return (
    <Dialog title={view?.checksOpening ? "Checks at the start" : "Checks"} subject={{ value: view?.checks }}>
      {(checks) => checks.map((check) => <Check key={check.name} check={check} />)}
    </Dialog>
  );
}

function Check({ check: { name, passed, flaky, problem, tail, log, seconds } }: { check: CheckResult }) {
  return (
    <div class="card" role="group" aria-label={`Check ${line(name)}`}>
      <div class="work-head spread">
        <span class="signed">
          <Icon icon={passed ? "pass" : "error"} tone={passed ? "good" : "bad"} />
          <span>
            {line(name)}{" "}
            <span class="faint">
              {facts(passed ? "passed" : "failed", flaky ? "flaky" : "", duration(seconds))}
            </span>
          </span>
        </span>
        {log && <OpenFile path={log} what={`log of ${line(name)}`} />}
      </div>
      {!passed && (
        <div class="card-body stack">
          <p>{line(problem ?? "")}</p>
          {tail && <pre>{safe(tail).trimEnd()}</pre>}
        </div>
      )}
    </div>
  );
}
