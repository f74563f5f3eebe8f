import { useState } from "preact/hooks";
import type { Action, RunRow as Row } from "../../../../shared/protocol/protocol";
import { pageOf } from "../../state/page";
import { named } from "../../state/run";
import { facts } from "../../text/figures";
import { line } from "../../text/safe";
import { OutcomeDialog } from "../dialogs/OutcomeDialog";
import { showPreview } from "../dialogs/PreviewDialog";
import { useActionTask, useSession } from "../hooks";
import { ActionButton, Button } from "../parts/Button";
import { Icon } from "../parts/Icon";
import { Problem } from "../parts/Status";

export function RunRow({ row }: { row: Row }) {
  const { runs, host } = useSession();
  const task = useActionTask(row.id);
  const [askedName, setAsked] = useState("");
  const asked = named(row.actions, askedName);
  const url = row.pull?.url;

  const open = () => runs.open(pageOf(runs.list.value, row.id));
  const send = (action: Action) => {
    setAsked("");
    task.run(async () => {
      const { outcome } = await task.request(action);
      // The row, and the list itself, may be gone by now.
      if (outcome) runs.machine.dialog.set(<OutcomeDialog title={action.label} outcome={outcome} />);
    });
  };
  const press = (action: Action) => {
    if (action.previews) showPreview(open(), action);
    else if (action.question) setAsked(action.name);
    else send(action);
  };
  return (
    <li class="run" aria-label={line(row.goal)}>
      <button class="lane" title={`${line(row.goal)}\n${row.id}`} onClick={open}>
        <Icon icon={task.busy ? "loading" : row.sign.icon} tone={row.sign.tone} />
        <span class="lane-summary">
          <span class="one-line">{line(row.goal) || row.id}</span>
          <span class="clamped faint small">{line(facts(row.sign.label, row.facts))}</span>
          {row.pull?.reason && <span class="clamped faint small">{line(row.pull.reason)}</span>}
        </span>
      </button>
      <div class="run-actions">
        {url && (
          <Button
            icon="git-pull-request"
            label="Open the pull request"
            onClick={() => host.act({ kind: "openLink", url })}
          />
        )}
        {row.actions.map((action) => (
          <ActionButton
            key={action.name}
            kind="quiet"
            action={action}
            unavailable={task.busy}
            onPress={press}
          />
        ))}
      </div>
      {asked?.question && (
        <div class="run-note stack" role="alert">
          <p>{asked.question}</p>
          <p class="faint small">{asked.hint}</p>
          <div class="actions">
            <Button kind="primary" onClick={() => send(asked)}>
              {asked.label}
            </Button>
            <Button onClick={() => setAsked("")}>Cancel</Button>
          </div>
        </div>
      )}
      {task.problem && (
        <div class="run-note">
          <Problem text={task.problem} />
        </div>
      )}
    </li>
  );
}
