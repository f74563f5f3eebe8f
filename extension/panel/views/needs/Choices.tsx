import type { Action } from "../../../../shared/protocol/protocol";
import { useIsNew, useTask } from "../hooks";
import { Button } from "../parts/Button";
import { Problem } from "../parts/Problem";

interface Props {
  choices: Action[];
  perform: (choice: Action) => Promise<unknown>;
}

/** The answers that a question offers. Its key must change with the question. */
export function Choices({ choices, perform }: Props) {
  const task = useTask();
  const isNew = useIsNew();
  return (
    <>
      <div class="actions choices" role="group" aria-label="Options">
        {choices.map((choice) => (
          <Button unavailable={task.busy || isNew} onClick={() => task.run(() => perform(choice))}>
            {choice.label}
          </Button>
        ))}
      </div>
      <Problem text={task.problem} />
    </>
  );
}
