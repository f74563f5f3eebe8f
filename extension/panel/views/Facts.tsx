import type { CheckResult, RunView } from "../../../shared/protocol/protocol";
import { count } from "../text/figures";
import { useSession } from "./hooks";
import { Button } from "./parts/Button";
import { CapacityLine } from "./parts/CapacityLine";
import { Icon } from "./parts/Icon";

/** The header's last line: the account in use, the checks, and the merge if one is due. */
export function Facts({ view: { capacity, checks, checksOpening, worktree } }: { view: RunView }) {
  const { dialog } = useSession();
  const isMeasured = capacity !== undefined && capacity.level !== "unknown";
  if (!isMeasured && checks.length === 0 && !worktree?.merge) return null;
  return (
    <div class="facts small">
      {worktree?.merge && (
        <Button kind="primary" icon="git-merge" onClick={() => dialog.set({ kind: "merge" })}>
          Merge…
        </Button>
      )}
      {checks.length > 0 && (
        <Checks
          checks={checks}
          isOpening={checksOpening === true}
          onOpen={() => dialog.set({ kind: "checks" })}
        />
      )}
      {isMeasured && <CapacityLine text={capacity.line} />}
    </div>
  );
}

function Checks({
  checks,
  isOpening,
  onOpen,
}: {
  checks: CheckResult[];
  isOpening: boolean;
  onOpen: () => void;
}) {
  const failed = checks.filter((check) => !check.passed).length;
  return (
    <button type="button" class="fact" onClick={onOpen}>
      <Icon name={failed > 0 ? "error" : "pass"} tone={failed > 0 ? "bad" : "good"} />
      <span class="link">
        {failed > 0 ? `${count(failed, "check")} failed` : `${count(checks.length, "check")} passed`}
        {isOpening && " at the start"}
      </span>
    </button>
  );
}
