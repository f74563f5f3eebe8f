import type { Card } from "../../../../shared/protocol/protocol";
import { onceStored } from "../../state/problem";
import { named } from "../../state/run";
import { useActions, useDraft, useShownRun, useTask } from "../hooks";
import { Button } from "../parts/Button";
import { Problem } from "../parts/Problem";
import { TextBox } from "../parts/TextBox";
import { Choices } from "./Choices";

/** A question's options, the box for an answer, and a button for each other action of a card. */
export function Reply({ card: { id, digest, hold, choices, actions } }: { card: Card }) {
  const perform = useActions();
  const task = useTask();
  const [text, setText] = useDraft(`answer ${useShownRun()} ${id}`);
  const isBlank = text.trim() === "";
  const answer = named(actions, "answer");
  const send = () => {
    if (answer && !isBlank) task.run(() => onceStored(perform(answer, { text }), () => setText("")));
  };
  return (
    <>
      {hold && <p class="faint small">{hold}</p>}
      {choices && <Choices key={digest} choices={choices} />}
      <div class="actions reply">
        {answer && <TextBox label="Your answer" value={text} onChange={setText} onSubmit={send} />}
        {actions.map((action) => (
          <Button
            key={action.name}
            kind={action === answer ? "primary" : "secondary"}
            unavailable={task.busy || (action === answer && isBlank)}
            onClick={action === answer ? send : () => task.run(() => perform(action))}
          >
            {action.label}
          </Button>
        ))}
      </div>
      <Problem text={task.problem} />
    </>
  );
}
