import { levelIn, toneOf } from "../../state/capacity";
import { line } from "../../text/safe";
import { Icon } from "./Icon";

/** "capacity=ok 64% @work1", as "@work1 ok 64%". */
export function CapacityLine({ text }: { text: string }) {
  const [, standing = line(text), account] = /^capacity=(.*) (@\S+)$/.exec(line(text)) ?? [];
  return (
    <span class="fact" title={line(text)}>
      <Icon name="dashboard" tone={toneOf(levelIn(text))} />
      <span>
        {account} <span class="faint">{standing === "unknown" ? "capacity unknown" : standing}</span>
      </span>
    </span>
  );
}
