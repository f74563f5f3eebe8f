import { useLayoutEffect } from "preact/hooks";
import type { Action } from "../../../shared/protocol/protocol";
import { named, type Run } from "../state/run";
import { cost, count, dayAndClock, duration, facts, tokens } from "../text/figures";
import { line } from "../text/safe";
import { Criteria } from "./Criteria";
import { ChecksDialog } from "./dialogs/ChecksDialog";
import { showPhone, showPreview } from "./dialogs/PreviewDialog";
import { Goal } from "./Goal";
import { useActionTask, useSession, useStore } from "./hooks";
import { Name } from "./parts/Author";
import { ActionButton, LinkButton } from "./parts/Button";
import { Headroom } from "./parts/Headroom";
import { Icon } from "./parts/Icon";
import { WebLink } from "./parts/Links";
import { Prose } from "./parts/Markdown";
import { Problem } from "./parts/Status";
import { Countdown, Elapsed } from "./parts/Time";
import { ListButton } from "./runs/WayToList";

export function Header({ view }: { view: Run }) {
  const session = useSession();
  const task = useActionTask();
  const { headline, spend, pausesAt, checksSign, pull, pullSign, sandboxSign, headroom } = view;
  // What kept the run from going on is over once it does, or once the user has seen to a card.
  useLayoutEffect(() => void (view.alive && task.forget()), [view.alive]);
  useLayoutEffect(task.forget, [view.cards.map(({ id, text }) => id + text).join()]);
  const press = (action: Action) => {
    if (action.name === "phone") showPhone(session.runs);
    else if (action.previews) showPreview(session, action);
    else task.perform(action);
  };
  const placed = (place: Action["place"]) => view.actions.filter((action) => action.place === place);
  // The review has the next steps and the criteria itself.
  const isInReview = useStore(session.tab) === "review";
  const withdraw = named(view.actions, "withdrawPauseAt");
  const spent = cost(spend, "~") || tokens(spend);
  const turns = spend.turns > 0 && count(spend.turns, "turn");
  const allSpent = facts(turns, duration(spend.seconds), tokens(spend), cost(spend));
  return (
    <section class="header" aria-label="Run">
      <div class="header-top">
        <Icon icon={task.busy ? "loading" : headline.icon} tone={headline.tone} />
        <h1>{headline.label}</h1>
        <span class="spend one-line faint small" title={allSpent}>
          {spent || turns}
          {spent && turns && <span class="roomy"> · {turns}</span>}
        </span>
        <ListButton />
        {placed("header").map((action) => (
          <ActionButton kind="quiet" action={action} unavailable={task.busy} onPress={press} />
        ))}
      </div>
      {view.goal && <Goal start={view.goal} />}
      <Activity view={view} />
      {pausesAt && (
        <p class="faint small">
          Pauses at {dayAndClock(pausesAt, Date.now())}.{" "}
          {withdraw && (
            <LinkButton text={withdraw.label} title={withdraw.hint} onClick={() => press(withdraw)} />
          )}
        </p>
      )}
      {view.suspendAt && (
        <p class="small">
          This machine sleeps in <Countdown until={view.suspendAt} />. Stop cancels that.
        </p>
      )}
      <div class="facts small">
        {!isInReview && placed("next").map((action) => <ActionButton action={action} onPress={press} />)}
        {checksSign && (
          <button class="fact" onClick={() => session.dialog.set(<ChecksDialog />)}>
            <Icon {...checksSign} />
            <span class="link">{checksSign.label}</span>
          </button>
        )}
        {pullSign && (
          <span class="fact" title={line(pull?.reason ?? "")}>
            <Icon icon={pullSign.icon} />
            {pull?.url ? <WebLink url={pull.url}>{pullSign.label}</WebLink> : pullSign.label}
          </span>
        )}
        {sandboxSign && (
          <span class="fact" title={line(view.unconfined ?? "")}>
            <Icon {...sandboxSign} />
            {sandboxSign.label}
          </span>
        )}
        <Headroom of={headroom} />
      </div>
      {!isInReview && <Criteria view={view} />}
      <Problem text={task.problem} />
    </section>
  );
}

/** What the run is doing, or why it is not. A reason may end in a command, so what follows has a line of its own. */
function Activity({ view: { speaking, until, why, lull, wayOn } }: { view: Run }) {
  const isChecking = useStore(useSession().activity).at(-1)?.type === "check.start";
  const doing = why ?? (lull && isChecking ? "Running the checks." : lull);
  return (
    <>
      {speaking && (
        <p class="faint small">
          <Name name={speaking.name} /> speaking for <Elapsed since={speaking.since} />
        </p>
      )}
      {!speaking && doing && (
        <p class="faint small">
          <Prose text={doing} />
        </p>
      )}
      {wayOn && <p class="faint small">{wayOn}</p>}
      {until && !speaking && (
        <p class="small" role="timer">
          Goes on in <Countdown until={until} />, at {dayAndClock(until, Date.now())}.
        </p>
      )}
    </>
  );
}
