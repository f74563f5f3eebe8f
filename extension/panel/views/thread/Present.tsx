import type { ComponentChildren } from "preact";
import type { Event, MessageRow, Speaking } from "../../../../shared/protocol/protocol";
import { facts } from "../../text/figures";
import { line } from "../../text/safe";
import { useActionTask, useSession, useStore } from "../hooks";
import { LaneRow } from "../lanes/LaneRow";
import { ActionButton } from "../parts/Button";
import { Icon } from "../parts/Icon";
import { Typed } from "../parts/Markdown";
import { Problem } from "../parts/Status";
import { Elapsed } from "../parts/Time";
import { Byline } from "./Byline";

const shownChars = 300;

/** What is not on the thread yet: the turn, check or lanes under way, and messages that wait for it. */
export function Present({ ifEmpty }: { ifEmpty: ComponentChildren }) {
  const session = useSession();
  const view = useStore(session.view);
  const steps = useStore(session.activity);
  if (!view) return null;
  const isBusy = view.alive && (view.speaking !== undefined || steps.length > 0);
  const atWork = view.laneRows.filter((lane) => lane.atWork);
  return (
    <>
      {isBusy && <LiveTurn speaking={view.speaking} steps={steps} />}
      {atWork.length > 0 && (
        <ul aria-label="Lanes at work">
          {atWork.map((lane) => (
            <LaneRow key={lane.task} lane={lane} />
          ))}
        </ul>
      )}
      {view.messageRows?.map((message) => (
        <Queued key={message.id} message={message} />
      ))}
      {view.seq === 0 && !isBusy && <div class="log-empty">{ifEmpty}</div>}
    </>
  );
}

function LiveTurn({ speaking, steps }: { speaking: Speaking | undefined; steps: readonly Event[] }) {
  const label = speaking ? facts(speaking.provider, speaking.model) : "checking";
  const from = speaking?.role === "audit" ? "audit" : (speaking?.name ?? "system");
  const since = speaking?.since ?? steps.at(-1)?.ts;
  return (
    <div class="post" role="group" aria-label="Live turn">
      <Byline from={from} move={{ icon: "loading", label, tone: "active" }}>
        {since && <Elapsed since={since} />}
      </Byline>
      <ul class="activity">
        {steps.map((step) => {
          const text = line(facts(step.tool, step.text?.slice(0, shownChars)));
          return (
            <li key={step.seq} class="signed" title={text}>
              <Icon icon={step.sign?.icon ?? "info"} />
              <span class="one-line">{text}</span>
            </li>
          );
        })}
      </ul>
    </div>
  );
}

function Queued({ message: { sign, to, text, when, sendNow } }: { message: MessageRow }) {
  const task = useActionTask();
  return (
    <div class="post by-user queued" role="group" aria-label="Queued message">
      <Byline from="user" move={sign} to={to} />
      <Typed text={text ?? ""} />
      {when && <div class="when">{line(when)}</div>}
      {sendNow && (
        <div class="actions" title={sendNow.hint}>
          <ActionButton action={sendNow} unavailable={task.busy} onPress={task.perform} />
        </div>
      )}
      <Problem text={task.problem} />
    </div>
  );
}
