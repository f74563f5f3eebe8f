import { duration } from "../../text/figures";
import { useNow } from "../hooks";

export function Elapsed({ since }: { since: string }) {
  return <span class="figure">{duration((useNow() - Date.parse(since)) / 1000)}</span>;
}

export function Countdown({ until }: { until: string }) {
  return <span class="figure">{duration((Date.parse(until) - useNow()) / 1000)}</span>;
}
