import { useRef, useState } from "preact/hooks";
import type { Mark, SwarmView } from "../../../../shared/protocol/protocol";
import { chart, type Row } from "../../state/timeline";
import { clock } from "../../text/figures";
import { line } from "../../text/safe";
import { useAnswer, useNow, useSession, useStore } from "../hooks";
import { colourOf } from "../parts/Author";
import { LinkButton } from "../parts/Button";
import { Icon } from "../parts/Icon";
import { FileLink } from "../parts/Links";
import { Problem } from "../parts/Status";
import { Time } from "../parts/Time";

const shownAtFirst = 20;
const shownPerClick = 100;

/** A chart of the lanes and epochs, and under it the same in words, newest first. */
export function Timeline({ swarm, isLive }: { swarm: SwarmView; isLive: boolean }) {
  const { value: marks = [], problem } = useMarks(swarm.marks);
  const [limit, setLimit] = useState(shownAtFirst);
  if (marks.length === 0) return <Problem text={problem} />;
  const latest = marks.slice(-limit).reverse();
  const earlier = `${(marks.length - limit).toLocaleString("en")} earlier`;
  return (
    <section aria-label="Timeline">
      <h2 class="caption">Timeline</h2>
      <Chart marks={marks} swarm={swarm} isLive={isLive} />
      <ul>
        {latest.map((mark) => (
          <Moment mark={mark} />
        ))}
      </ul>
      {marks.length > limit && (
        <LinkButton class="log-empty small" text={earlier} onClick={() => setLimit(limit + shownPerClick)} />
      )}
    </section>
  );
}

/** Asks only for the marks that are new. */
function useMarks(length: number) {
  const session = useSession();
  const held = useRef<Mark[]>([]);
  return useAnswer(async () => {
    const before = held.current;
    return (held.current = before.concat(await session.call("autodev/timeline", { skip: before.length })));
  }, [length]);
}

function Chart({ marks, swarm, isLive }: { marks: Mark[]; swarm: SwarmView; isLive: boolean }) {
  const now = useNow();
  const [first, last] = [marks[0]?.ts ?? "", marks.at(-1)?.ts ?? ""];
  return (
    <div class="chart small" aria-hidden="true">
      {chart(marks, isLive ? now : Date.parse(last)).map((row) => (
        <Track key={row.task} row={row} swarm={swarm} />
      ))}
      <div class="chart-axis spread faint figure">
        <Time ts={first} />
        {isLive ? <span>now</span> : <Time ts={last} />}
      </div>
    </div>
  );
}

function Track({ row: { task, bars, pins }, swarm }: { row: Row; swarm: SwarmView }) {
  const team = useStore(useSession().team);
  const about = (mark: Mark) => `${clock(mark.ts)} ${line(mark.text)}`;
  return (
    <>
      <span class="one-line faint" title={line(task)}>
        {line(task) || "lead"}
      </span>
      <div class="track">
        {bars.map(({ from, to, mark }) => {
          const lead = task ? undefined : swarm.epochs[mark.epoch - 1]?.to.name;
          return (
            <span
              class={lead ? "bar epoch one-line" : "bar"}
              style={{ left: `${from}%`, width: `${to - from}%`, ...colourOf(lead ?? "", team) }}
              title={about(mark)}
            >
              {lead && `${mark.epoch} ${line(lead)}`}
            </span>
          );
        })}
        {pins.map(({ at, mark }) => (
          <span class="pin" style={{ left: `${at}%` }} title={about(mark)}>
            {mark.sign && <Icon {...mark.sign} />}
          </span>
        ))}
      </div>
    </>
  );
}

function Moment({ mark }: { mark: Mark }) {
  const { host } = useSession();
  const { task, text, packet, ts, sign } = mark;
  return (
    <li class="event">
      {sign && <Icon {...sign} />}
      <span>
        {task && [<strong>{line(task)}</strong>, " · "]}
        {sign?.label && `${sign.label} `}
        {line(text)} {packet && host.isEditor && <FileLink place={{ path: packet }}>packet</FileLink>}
      </span>
      <Time ts={ts} />
    </li>
  );
}
