import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Action, RunList, RunRow as Row } from "../../../../shared/protocol/protocol";
import { pageOf } from "../../state/page";
import { count, dayAndClock } from "../../text/figures";
import { exact, line } from "../../text/safe";
import { OpenDialog } from "../dialogs/Dialog";
import { showPhone } from "../dialogs/PreviewDialog";
import { ReportDialog } from "../dialogs/ReportDialog";
import { useActionTask, useSession, useStore } from "../hooks";
import { Choices } from "../needs/Choices";
import { ActionButton, Button, LinkButton } from "../parts/Button";
import { Icon } from "../parts/Icon";
import { Banner, Problem } from "../parts/Status";
import { AddGoal } from "./AddGoal";
import { RunRow } from "./RunRow";

/** Every run of the project, under what any of them needs. */
export function RunsPage() {
  const { runs } = useSession();
  const list = useStore(runs.list);
  const problem = useStore(runs.problem);
  return (
    <>
      {problem && (
        <Banner problem={problem}>
          <div class="actions">
            <Button onClick={() => runs.readList()}>Try again</Button>
            <Button onClick={() => runs.open("current")}>Show the current run</Button>
          </div>
        </Banner>
      )}
      {list && <Listed list={list} />}
    </>
  );
}

function Listed({ list }: { list: RunList }) {
  const { runs, dialog } = useSession();
  const task = useActionTask();
  const heading = useRef<HTMLHeadingElement>(null);
  const past = list.runs.filter(({ past }) => past);
  const [isAdding, setAdding] = useState(!list.several && past.length === 0);
  // The button that led here is gone. A page that has only loaded takes the focus from nobody.
  useLayoutEffect(() => void (document.hasFocus() && !isAdding && heading.current?.focus()), []);

  const press = (action: Action) => {
    if (action.name === "add") setAdding(true);
    else if (action.name === "reportAll") dialog.set(<ReportDialog method="autodev/reportAll" />);
    else if (action.name === "phone") showPhone(runs);
    else task.perform(action);
  };
  const buttons = (place: Action["place"]) =>
    list.actions
      .filter((action) => action.place === place)
      .map((action) => <ActionButton key={action.name} action={action} onPress={press} />);
  const older = `Show more of ${count(list.older, "older run")}`;
  return (
    <div class="runs">
      <section class="header" aria-label="Queue">
        <div class="header-top">
          <Icon icon="list-unordered" />
          <h1 ref={heading} tabIndex={-1}>
            Runs
          </h1>
        </div>
        {list.summary && (
          <p class="faint small" role="status">
            {list.summary}
          </p>
        )}
        {list.pausesAt && <p class="faint small">Pauses at {dayAndClock(list.pausesAt, Date.now())}.</p>}
        {list.held && <p class="small">{line(list.held)}</p>}
        <div class="actions">
          {buttons("next")}
          {buttons("header")}
        </div>
        <Problem text={task.problem} />
      </section>
      {isAdding && <AddGoal list={list} onClose={() => setAdding(false)} />}
      <Needs list={list} />
      <Rows label="Runs" rows={list.runs.filter(({ past }) => !past)} />
      {!list.runs.some(({ current }) => current) && (
        <LinkButton
          class="lane"
          icon="play"
          text="Start a run outside the queue"
          onClick={() => runs.open("current")}
        />
      )}
      {past.length > 0 && <h2 class="caption">Past runs</h2>}
      <Rows label="Past runs" rows={past} />
      {list.older > 0 && (
        <LinkButton class="lane" icon="history" text={older} onClick={() => runs.readOlder()} />
      )}
      <OpenDialog />
    </div>
  );
}

/** Each leads to its run: a verdict is given only where the thread and the whole action can be read. */
function Needs({ list }: { list: RunList }) {
  const { runs } = useSession();
  if (list.needsYou.length === 0) return null;
  return (
    <section class="needs" aria-label="Needs you">
      <h2 class="caption">
        Needs you <span class="badge">{list.needsYou.length}</span>
      </h2>
      <ul>
        {list.needsYou.map(({ run, goal, card }) => (
          <li key={`${run} ${card.id}`}>
            <button class="lane" onClick={() => runs.open(pageOf(list, run))}>
              <Icon {...card.sign} />
              <span class="lane-summary">
                <span class="clamped">{card.kind === "gate" ? exact(card.summary) : line(card.summary)}</span>
                <span class="one-line faint small">{line(goal)}</span>
              </span>
            </button>
            {card.choices && (
              <div class="run-note stack">
                <Choices key={card.digest} choices={card.choices} run={run} />
              </div>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}

function Rows({ label, rows }: { label: string; rows: Row[] }) {
  if (rows.length === 0) return null;
  return (
    <ul aria-label={label}>
      {rows.map((row) => (
        <RunRow key={row.id} row={row} />
      ))}
    </ul>
  );
}
