import type { Card } from "../../../../shared/protocol/protocol";
import { onceStored } from "../../state/problem";
import { named } from "../../state/run";
import { useActionTask, useDraft, useShownRun } from "../hooks";
import { ActionButton } from "../parts/Button";
import { Problem } from "../parts/Status";
import { TextBox } from "../parts/TextBox";
import { Choices } from "./Choices";

/** A question's options, the box for an answer, and a button for each other action of a card. */
export function Reply({ card: { id, digest, hold, choices, actions } }: { card: Card }) {
  const task = useActionTask();
  const [text, setText] = useDraft(`answer ${useShownRun()} ${id}`);
  const isBlank = text.trim() === "";
  const answer = named(actions, "answer");
  const send = () => {
    if (answer && !isBlank) task.run(() => onceStored(task.request(answer, { text }), () => setText("")));
  };
  return (
    <>
      {hold && <p class="faint small">{hold}</p>}
      {choices && <Choices key={digest} choices={choices} />}
      <div class="actions reply">
        {answer && <TextBox label="Your answer" value={text} onChange={setText} onSubmit={send} />}
        {actions.map((action) => (
          <ActionButton
            key={action.name}
            action={action}
            kind={action === answer ? "primary" : "secondary"}
            unavailable={task.busy || (action === answer && isBlank)}
            onPress={action === answer ? send : task.perform}
          />
        ))}
      </div>
      <Problem text={task.problem} />
    </>
  );
}
