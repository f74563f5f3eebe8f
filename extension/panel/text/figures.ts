// Numbers and times, worded as the terminal words them.
import type { Usage } from "../../../shared/protocol/protocol";

export function count(n: number, noun: string): string {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** A span in its two largest units: "8s", "3m05s", "2h10m". */
export function duration(seconds: number): string {
  const s = Math.floor(Math.max(seconds, 0));
  const pad = (n: number) => String(n % 60).padStart(2, "0");
  if (s < 60) return `${s}s`;
  if (s < 3600) return `${Math.floor(s / 60)}m${pad(s)}s`;
  const hours = Math.floor(s / 3600);
  return hours < 48 ? `${hours}h${pad(Math.floor(s / 60))}m` : `${Math.floor(hours / 24)}d${hours % 24}h`;
}

/** A span to the minute, for what is not redrawn every second: "<1m", "3m", "2h10m". */
export function roughly(seconds: number): string {
  if (seconds < 60) return "<1m";
  return seconds < 3600 ? `${Math.floor(seconds / 60)}m` : duration(seconds);
}

/** Empty if nothing was used. */
export function tokens(usage: Usage): string {
  const n = usage.inputTokens + usage.cachedTokens + usage.outputTokens;
  if (n === 0) return "";
  if (n < 1000) return count(n, "token");
  // Any more rounds to 1000.0k.
  return n < 999_950 ? `${(n / 1e3).toFixed(1)}k tokens` : `${(n / 1e6).toFixed(1)}M tokens`;
}

/** Every cost is an estimate, the program's own or AutoDev's. Empty if there is none. The tilde is for where room is short. */
export function cost({ costUsd = 0 }: Usage, mark: "est. " | "~" = "est. "): string {
  if (costUsd === 0) return "";
  return mark + (costUsd < 0.005 ? "<$0.01" : `$${costUsd.toFixed(2)}`);
}

/** The facts that are not empty, on one line. */
export function facts(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

const minutes = new Intl.DateTimeFormat(undefined, { timeStyle: "short", hourCycle: "h23" });
const seconds = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const days = new Intl.DateTimeFormat(undefined, { weekday: "short", day: "numeric", month: "short" });

export const clock = (ts: string): string => minutes.format(new Date(ts));
export const exactClock = (ts: string): string => seconds.format(new Date(ts));

/** A time, with its day unless that is today. */
export function dayAndClock(ts: string, now: number, format = clock): string {
  const isToday = new Date(ts).toDateString() === new Date(now).toDateString();
  return isToday ? format(ts) : `${days.format(new Date(ts))} ${format(ts)}`;
}

/** A time to come: "17:00 (in 2h10m)". */
export function moment(ts: string, now: number): string {
  return `${dayAndClock(ts, now)} (in ${roughly((Date.parse(ts) - now) / 1000)})`;
}
