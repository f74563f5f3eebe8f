import { clock, dayAndClock, duration } from "../../text/figures";
import { useNow } from "../hooks";

/** When something happened. A page that was left open overnight adds the day by itself. */
export function Time({ ts, format = clock }: { ts: string; format?: typeof clock }) {
  return (
    <time class="figure" dateTime={ts} title={new Date(ts).toLocaleString()}>
      {dayAndClock(ts, useNow(60_000), format)}
    </time>
  );
}

export function Elapsed({ since }: { since: string }) {
  return <span class="figure">{duration((useNow() - Date.parse(since)) / 1000)}</span>;
}

export function Countdown({ until }: { until: string }) {
  return <span class="figure">{duration((Date.parse(until) - useNow()) / 1000)}</span>;
}
