import type { Line } from "../../../../shared/protocol/protocol";
import { line } from "../../text/safe";
import { Icon } from "./Icon";

/** An account, and what is left of it. */
export function Headroom({ of }: { of: Line | undefined }) {
  if (!of?.sign) return null;
  return (
    <span class="fact">
      <Icon {...of.sign} />
      <span>
        {line(of.sign.label)} <span class="faint">{line(of.text)}</span>
        {of.detail && <span class="faint roomy"> · {line(of.detail)}</span>}
      </span>
    </span>
  );
}
