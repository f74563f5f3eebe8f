import type { RunView } from "../../../shared/protocol/protocol";
import {
  controls,
  deadlineAhead,
  headline,
  isWorking,
  reasonShown,
  wayOn,
  type Control,
} from "../state/status";
import { cost, count, dayAndClock, duration, facts, tokens } from "../text/figures";
import { line } from "../text/safe";
import { Facts } from "./Facts";
import { useSession, useStore, useTask } from "./hooks";
import { Name } from "./parts/Author";
import { Button } from "./parts/Button";
import { Countdown, Elapsed } from "./parts/Elapsed";
import { Icon } from "./parts/Icon";
import { Problem } from "./parts/Problem";
import { Prose } from "./parts/Markdown";

const buttons: Record<Control, { icon: string; label: string }> = {
  start: { icon: "play", label: "Start" },
  resume: { icon: "debug-continue", label: "Resume" },
  pause: { icon: "debug-pause", label: "Pause" },
  stop: { icon: "debug-stop", label: "Stop" },
  newRun: { icon: "add", label: "New run" },
};

export function Header({ view }: { view: RunView }) {
  const session = useSession();
  const task = useTask();
  const { icon, label, tone } = headline(view);
  const { spend } = view;
  const deadline = deadlineAhead(view, Date.now());
  const press = (control: Control) =>
    control === "newRun"
      ? session.dialog.set({ kind: "newRun" })
      : task.run(() => session.call(`autodev/${control}`, {}));
  const spent = cost(spend) || tokens(spend);
  const turns = spend.turns > 0 && count(spend.turns, "turn");
  return (
    <section class="header" aria-label="Run">
      <div class="header-top">
        <Icon name={task.busy ? "loading" : icon} tone={tone} />
        <h1>{label}</h1>
        <span
          class="spend one-line faint small"
          title={facts(turns, duration(spend.seconds), tokens(spend), cost(spend))}
        >
          {spent || turns}
          {spent && turns && <span class="roomy"> · {turns}</span>}
        </span>
        {controls(view).map((control) => (
          <Button kind="quiet" {...buttons[control]} unavailable={task.busy} onClick={() => press(control)} />
        ))}
      </div>
      {view.goal && (
        <p class="one-line" title={line(view.goal)}>
          {line(view.goal)}
        </p>
      )}
      <Standing view={view} />
      {deadline && <p class="faint small">Pauses at {dayAndClock(deadline, Date.now())}.</p>}
      {view.suspendAt && (
        <p class="small">
          This machine sleeps in <Countdown until={view.suspendAt} />. Stop cancels that.
        </p>
      )}
      <Facts view={view} />
      <Problem text={task.problem} />
    </section>
  );
}

/** A reason may end in a command or an agent's words, so what follows it has a line of its own. */
function Standing({ view }: { view: RunView }) {
  const { speaking, until } = view;
  const isChecking = useStore(useSession().activity).at(-1)?.type === "check.start";
  const lull = view.spend.turns === 0 ? "Getting ready for the first turn." : "Between turns.";
  const [reason, way] = [reasonShown(view), wayOn(view)];
  return (
    <>
      {speaking ? (
        <p class="faint small">
          <Name name={speaking.name} /> speaking for <Elapsed since={speaking.since} />
        </p>
      ) : (
        (reason || isWorking(view)) && (
          <p class="faint small">
            <Prose text={reason || (isChecking ? "Running the checks." : lull)} />
          </p>
        )
      )}
      {way && <p class="faint small">{way}</p>}
      {until && !speaking && (
        <p class="small" role="timer">
          Goes on in <Countdown until={until} />, at {dayAndClock(until, Date.now())}.
        </p>
      )}
    </>
  );
}
