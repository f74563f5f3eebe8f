import { line } from "../../text/safe";
import { useActions, useSession, useStore, useTask } from "../hooks";
import { Button } from "../parts/Button";
import { Dialog } from "./Dialog";

export function LeadDialog() {
  const { view, dialog } = useSession();
  const perform = useActions();
  const task = useTask();
  const value = useStore(view)?.actions.filter(({ place }) => place === "lead");
  return (
    <Dialog title="Change the lead" subject={{ value }} problem={task.problem}>
      {(actions) =>
        actions.map((action) => (
          <div class="stack">
            <div class="actions">
              <Button
                unavailable={task.busy}
                onClick={() => task.run(() => perform(action).then(() => dialog.set(undefined)))}
              >
                {line(action.label)}
              </Button>
            </div>
            <p class="faint small">{line(action.hint ?? "")}</p>
          </div>
        ))
      }
    </Dialog>
  );
}
