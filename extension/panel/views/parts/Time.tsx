import { useEffect, useState } from "preact/hooks";
import { clock, dayAndClock } from "../../text/figures";

const today = () => new Date().toDateString();

/** When something happened. A page that was left open overnight adds the day by itself. */
export function Time({ ts, format = clock }: { ts: string; format?: typeof clock }) {
  const [, setDay] = useState(today);
  useEffect(() => {
    const timer = setInterval(() => setDay(today()), 60_000);
    return () => clearInterval(timer);
  }, []);
  return (
    <time class="figure" dateTime={ts} title={new Date(ts).toLocaleString()}>
      {dayAndClock(ts, Date.now(), format)}
    </time>
  );
}
