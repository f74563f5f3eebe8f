import type { Tone } from "../../../../shared/protocol/protocol";
import { line } from "../../text/safe";
import { Icon } from "./Icon";

const tones: Record<string, Tone> = { ok: "good", low: "urgent", critical: "bad" };

/** Draws "capacity=ok 64% @work1", which is all that a handoff keeps of a reading, as "@work1 ok 64%". */
export function CapacityLine({ text }: { text: string }) {
  const [, headroom = line(text), account] = /^capacity=(.*) (@\S+)$/.exec(line(text)) ?? [];
  return (
    <span class="fact" title={line(text)}>
      <Icon icon="dashboard" tone={tones[headroom.split(" ")[0] ?? ""]} />
      <span>
        {account} <span class="faint">{headroom === "unknown" ? "capacity unknown" : headroom}</span>
      </span>
    </span>
  );
}
