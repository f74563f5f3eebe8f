import { useState } from "preact/hooks";
import type { Action, Card, Post } from "../../../../shared/protocol/protocol";
import { onceStored } from "../../state/problem";
import { exact, line } from "../../text/safe";
import { useActionTask, useDraft, useIsNew, useSession, useShownRun, useStore } from "../hooks";
import { ActionButton } from "../parts/Button";
import { Checkbox } from "../parts/Checkbox";
import { Problem } from "../parts/Status";
import { TextBox } from "../parts/TextBox";

export function GateCard({ post }: { post: Post }) {
  const { view, lane } = useSession();
  const card = useStore(view)?.cards.find(
    ({ kind, seq, laneSeq }) => kind === "gate" && (lane ? laneSeq : seq) === post.seq,
  );
  // It stays once it has been open, to tell of a start that failed after the verdict.
  const [last, setLast] = useState(card);
  if (card && card.id !== last?.id) setLast(card);
  if (last) return <OpenGate key={last.id} card={last} isAnswered={!card} />;
  return <pre class="gate">{exact(post.action ?? "")}</pre>;
}

export function OpenGate({ card, isAnswered }: { card: Card; isAnswered?: boolean }) {
  const task = useActionTask();
  const { id } = card;
  const [reason, setReason] = useDraft(`reason ${useShownRun()} ${id}`);
  const [forRun, setForRun] = useState(false);
  const isNew = useIsNew();
  const action = <pre>{exact(card.action ?? "")}</pre>;
  if (isAnswered) {
    return (
      <div class="gate stack">
        {action}
        <Problem text={task.problem} />
      </div>
    );
  }
  const decide = (verdict: Action) => {
    const typed = verdict.name === "approve" ? { reason, forRun } : { reason };
    task.run(() => onceStored(task.request(verdict, typed), () => setReason("")));
  };
  return (
    <div class="gate open stack" role="group" aria-label={`Gate ${id}`}>
      <strong>{line(card.from)} asks to do this:</strong>
      {action}
      {card.facts?.map(({ text, tone }) => (
        <p class={tone && `tone-${tone}`}>{line(text)}</p>
      ))}
      <TextBox label="Reason" placeholder="Reason (optional)" value={reason} onChange={setReason} />
      {card.repeats && <Checkbox label="Allow for the whole run" checked={forRun} onChange={setForRun} />}
      <div class="actions">
        {card.actions.map((verdict, i) => (
          <ActionButton
            kind={i === 0 ? "primary" : "secondary"}
            action={verdict}
            unavailable={task.busy || isNew}
            onPress={decide}
          />
        ))}
      </div>
      <Problem text={task.problem} />
    </div>
  );
}
