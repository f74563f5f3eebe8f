import { useState } from "preact/hooks";
import type { Need, Post } from "../../../../shared/protocol/protocol";
import { onceStored } from "../../state/problem";
import { exact, line } from "../../text/safe";
import { useDraft, useSession, useStore, useTask } from "../hooks";
import { Button } from "../parts/Button";
import { Checkbox } from "../parts/Checkbox";
import { Problem } from "../parts/Problem";
import { TextBox } from "../parts/TextBox";

export function GateCard({ post }: { post: Post }) {
  const { view, lane } = useSession();
  const need = useStore(view)?.needsYou.find(
    ({ kind, seq, laneSeq }) => kind === "gate" && (lane ? laneSeq : seq) === post.seq,
  );
  // It stays once it has been open, to tell of a start that failed after the verdict.
  const [last, setLast] = useState(need);
  if (need && need.id !== last?.id) setLast(need);
  if (last) return <OpenGate need={last} isAnswered={!need} />;
  return (
    <div class="gate">
      <pre>{exact(post.action ?? "")}</pre>
    </div>
  );
}

export function OpenGate({ need, isAnswered }: { need: Need; isAnswered?: boolean }) {
  const session = useSession();
  const task = useTask();
  const { id } = need;
  const [reason, setReason] = useDraft(`reason ${id}`);
  const [forRun, setForRun] = useState(false);
  const action = <pre>{exact(need.action ?? "")}</pre>;
  if (isAnswered) {
    return (
      <div class="gate stack">
        {action}
        <Problem text={task.problem} />
      </div>
    );
  }
  const decide = (verdict: () => Promise<unknown>) =>
    task.run(() => onceStored(verdict(), () => setReason("")));
  const approve = () => decide(() => session.call("autodev/approve", { id, reason, forRun }));
  const deny = () => decide(() => session.call("autodev/deny", { id, reason }));
  return (
    <div class="gate open stack" role="group" aria-label={`Gate ${id}`}>
      <strong>{line(need.from)} asks to do this:</strong>
      {action}
      <TextBox label="Reason" placeholder="Reason (optional)" value={reason} onChange={setReason} />
      <Checkbox label="Allow for the whole run" checked={forRun} onChange={setForRun} />
      <div class="actions">
        <Button kind="primary" unavailable={task.busy} onClick={approve}>
          Approve
        </Button>
        <Button unavailable={task.busy} onClick={deny}>
          Deny
        </Button>
      </div>
      <Problem text={task.problem} />
    </div>
  );
}
