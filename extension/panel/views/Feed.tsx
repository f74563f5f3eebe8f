import type { Event } from "../../../shared/protocol/protocol";
import { cost, exactClock, facts, tokens } from "../text/figures";
import { line, safe } from "../text/safe";
import { useSession, useStore } from "./hooks";
import { LogList } from "./LogList";
import { Name } from "./parts/Author";
import { Icon } from "./parts/Icon";
import { Time } from "./parts/Time";

const textStyles: Partial<Record<Event["type"], string>> = {
  "agent.tool": "typed",
  "check.start": "typed",
  "agent.thinking": "thought",
  post: "one-line",
};

const nameOf = (event: Event) => `${event.from ?? "AutoDev"} ${event.sign?.label ?? ""}`;
const show = (event: Event) => <EventRow event={event} />;

export function Feed() {
  const { feed } = useSession();
  const isEmpty = useStore(feed.stretch).items.length === 0;
  return (
    <LogList label="Feed" log={feed} estimate={42} nameOf={nameOf} show={show}>
      {isEmpty && <p class="log-empty">What agents think and do will show here.</p>}
    </LogList>
  );
}

function EventRow({ event }: { event: Event }) {
  const { icon = "info", label = "", tone } = event.sign ?? {};
  const text = facts(
    safe(event.text ?? "").trim(),
    event.usage && facts(tokens(event.usage), cost(event.usage)),
  );
  return (
    <div class={event.type === "turn.start" ? "event opens-turn" : "event"}>
      <Icon icon={icon} tone={tone} />
      <span>
        {event.from && <Name name={event.from} />} <span class="faint">{line(label)}</span>
      </span>
      <Time ts={event.ts} format={exactClock} />
      {text && <div class={`event-text prose ${textStyles[event.type] ?? ""}`}>{text}</div>}
    </div>
  );
}
