import { useState } from "preact/hooks";
import type { MergeResult } from "../../../../shared/protocol/protocol";
import { line } from "../../text/safe";
import { useAnswer, useSession } from "../hooks";
import { Uncommitted } from "../parts/Uncommitted";
import { Dialog } from "./Dialog";

export function MergeDialog() {
  const session = useSession();
  const preview = useAnswer(() => session.call("autodev/mergePreview", {}));
  const [result, setResult] = useState<MergeResult>();
  const run = async (_: unknown, signal: AbortSignal) =>
    setResult(await session.call("autodev/merge", {}, signal));
  return (
    <Dialog
      title="Merge the run's work"
      subject={preview}
      accept={result ? undefined : { label: "Merge", run, staysOpen: true }}
    >
      {(pending) => {
        const into = line(pending.branch) || "the detached HEAD";
        if (result) return <Outcome result={result} into={into} />;
        return (
          <>
            <p>The work in the run's worktree is committed, and merged into {into} in your checkout.</p>
            <Uncommitted lead="Your own changes stay uncommitted:" pending={pending} />
          </>
        );
      }}
    </Dialog>
  );
}

function Outcome({ result: { branch, commit, leftOut }, into }: { result: MergeResult; into: string }) {
  return (
    <div class="stack" role="status">
      <p>
        {commit
          ? `Merged ${line(branch)} into ${into}.`
          : `Nothing to merge: you have all the work of ${line(branch)}.`}
      </p>
      {leftOut?.map(({ path, why }) => (
        <p class="faint small">{line(`${path} stays in the worktree, because it ${why}.`)}</p>
      ))}
    </div>
  );
}
