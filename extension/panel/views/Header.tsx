import { useLayoutEffect } from "preact/hooks";
import type { Action } from "../../../shared/protocol/protocol";
import { named, type Run } from "../state/run";
import { cost, count, dayAndClock, duration, facts, tokens } from "../text/figures";
import { line } from "../text/safe";
import { Criteria } from "./Criteria";
import { Goal } from "./Goal";
import { useActions, useSession, useStore, useTask } from "./hooks";
import { Name } from "./parts/Author";
import { Button } from "./parts/Button";
import { CapacityLine } from "./parts/CapacityLine";
import { Countdown, Elapsed } from "./parts/Elapsed";
import { Icon } from "./parts/Icon";
import { WebLink } from "./parts/Links";
import { Prose } from "./parts/Markdown";
import { Problem } from "./parts/Problem";
import { ListButton } from "./runs/WayToList";

export function Header({ view }: { view: Run }) {
  const session = useSession();
  const perform = useActions();
  const task = useTask();
  const { headline, spend, pausesAt, checksSign, sandboxSign, capacity } = view;
  // What kept the run from going on is over once it does, or once the user has seen to a card.
  useLayoutEffect(() => void (view.alive && task.forget()), [view.alive]);
  useLayoutEffect(task.forget, [view.cards.map(({ id, text }) => id + text).join()]);
  const press = (action: Action) =>
    action.previews ? session.preview(action.label, action) : task.run(() => perform(action));
  const placed = (place: Action["place"]) => view.actions.filter((action) => action.place === place);
  // The review has the next steps and the criteria itself.
  const isInReview = useStore(session.tab) === "review";
  const withdraw = named(view.actions, "withdrawPauseAt");
  const spent = cost(spend, "~") || tokens(spend);
  const turns = spend.turns > 0 && count(spend.turns, "turn");
  return (
    <section class="header" aria-label="Run">
      <div class="header-top">
        <Icon name={task.busy ? "loading" : headline.icon} tone={headline.tone} />
        <h1>{headline.label}</h1>
        <span
          class="spend one-line faint small"
          title={facts(turns, duration(spend.seconds), tokens(spend), cost(spend))}
        >
          {spent || turns}
          {spent && turns && <span class="roomy"> · {turns}</span>}
        </span>
        <ListButton />
        {placed("header").map((action) => (
          <Button
            kind="quiet"
            icon={action.icon}
            label={action.label}
            unavailable={task.busy}
            onClick={() => press(action)}
          />
        ))}
      </div>
      {view.goal && <Goal start={view.goal} />}
      <Activity view={view} />
      {pausesAt && (
        <p class="faint small">
          Pauses at {dayAndClock(pausesAt, Date.now())}.{" "}
          {withdraw && (
            <button type="button" title={withdraw.hint} onClick={() => press(withdraw)}>
              <span class="link">{withdraw.label}</span>
            </button>
          )}
        </p>
      )}
      {view.suspendAt && (
        <p class="small">
          This machine sleeps in <Countdown until={view.suspendAt} />. Stop cancels that.
        </p>
      )}
      <div class="facts small">
        {!isInReview &&
          placed("next").map((action) => (
            <Button kind="primary" icon={action.icon} onClick={() => press(action)}>
              {action.label}
            </Button>
          ))}
        {checksSign && (
          <button type="button" class="fact" onClick={() => session.dialog.set({ kind: "checks" })}>
            <Icon name={checksSign.icon} tone={checksSign.tone} />
            <span class="link">{checksSign.label}</span>
          </button>
        )}
        {view.pullSign && (
          <span class="fact" title={line(view.pull?.reason ?? "")}>
            <Icon name={view.pullSign.icon} />
            {view.pull?.url ? (
              <WebLink url={view.pull.url}>{view.pullSign.label}</WebLink>
            ) : (
              view.pullSign.label
            )}
          </span>
        )}
        {sandboxSign && (
          <span class="fact" title={line(view.unconfined ?? "")}>
            <Icon name={sandboxSign.icon} tone={sandboxSign.tone} />
            {sandboxSign.label}
          </span>
        )}
        {capacity && capacity.level !== "unknown" && <CapacityLine text={capacity.line} />}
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
