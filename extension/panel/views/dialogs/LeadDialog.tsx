import type { Action } from "../../../../shared/protocol/protocol";
import { line } from "../../text/safe";
import { useActionTask, useSession, useStore } from "../hooks";
import { ActionButton } from "../parts/Button";
import { Dialog } from "./Dialog";

export function LeadDialog() {
  const { view, dialog } = useSession();
  const task = useActionTask();
  const value = useStore(view)?.actions.filter(({ place }) => place === "lead");
  const press = (action: Action) => task.run(() => task.request(action).then(() => dialog.set(undefined)));
  return (
    <Dialog title="Change the lead" subject={{ value }} problem={task.problem}>
      {(actions) =>
        actions.map((action) => (
          <div class="stack">
            <div class="actions">
              <ActionButton action={action} unavailable={task.busy} onPress={press} />
            </div>
            <p class="faint small">{line(action.hint ?? "")}</p>
          </div>
        ))
      }
    </Dialog>
  );
}
