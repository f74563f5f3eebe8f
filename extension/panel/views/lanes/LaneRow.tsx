import type { LaneRow as Lane } from "../../../../shared/protocol/protocol";
import { cost } from "../../text/figures";
import { line } from "../../text/safe";
import { useSession } from "../hooks";
import { Headroom } from "../parts/Headroom";
import { Icon } from "../parts/Icon";

export function LaneRow({ lane }: { lane: Lane }) {
  const session = useSession();
  return (
    <li>
      <button class="lane" id={`lane-${lane.task}`} onClick={() => session.showLane(lane.task)}>
        <Icon {...lane.sign} />
        <LaneSummary lane={lane} />
      </button>
    </li>
  );
}

export function LaneSummary({ lane: { task, summary, brief, headroom, facts = "", spend } }: { lane: Lane }) {
  return (
    <span class="lane-summary">
      <span class="lane-top">
        <span class="lane-state">
          <strong>{line(task)}</strong> <span class="faint small">{line(summary)}</span>
        </span>{" "}
        <span class="post-when figure" title={cost(spend)}>
          {cost(spend, "~")}
        </span>
      </span>
      <span class="one-line" title={line(brief)}>
        {line(brief)}
      </span>
      {(headroom || facts) && (
        <span class="facts small">
          <Headroom of={headroom} /> <span class="faint">{line(facts)}</span>
        </span>
      )}
    </span>
  );
}
