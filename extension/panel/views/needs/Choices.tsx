import type { Action } from "../../../../shared/protocol/protocol";
import { useActionTask, useIsNew } from "../hooks";
import { ActionButton } from "../parts/Button";
import { Problem } from "../parts/Status";

/** The answers that a question offers. Its key must change with the question. On the list of runs, `run` says whose it is. */
export function Choices({ choices, run }: { choices: Action[]; run?: string }) {
  const task = useActionTask(run);
  const isNew = useIsNew();
  return (
    <>
      <div class="actions choices" role="group" aria-label="Options">
        {choices.map((choice) => (
          <ActionButton action={choice} unavailable={task.busy || isNew} onPress={task.perform} />
        ))}
      </div>
      <Problem text={task.problem} />
    </>
  );
}
