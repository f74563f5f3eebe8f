import type { Action } from "../../../../shared/protocol/protocol";
import { useActions, useIsNew, useTask } from "../hooks";
import { ActionButton } from "../parts/Button";
import { Problem } from "../parts/Problem";

/** The answers that a question offers. Its key must change with the question. On the list of runs, `run` says whose it is. */
export function Choices({ choices, run }: { choices: Action[]; run?: string }) {
  const perform = useActions(run);
  const task = useTask();
  const isNew = useIsNew();
  return (
    <>
      <div class="actions choices" role="group" aria-label="Options">
        {choices.map((choice) => (
          <ActionButton
            action={choice}
            unavailable={task.busy || isNew}
            onPress={() => task.run(() => perform(choice))}
          />
        ))}
      </div>
      <Problem text={task.problem} />
    </>
  );
}
