import type { LaneView } from "../../../../shared/protocol/protocol";
import { stateOf } from "../../state/swarm";
import { cost, count, facts } from "../../text/figures";
import { line } from "../../text/safe";
import { useSession } from "../hooks";
import { CapacityLine } from "../parts/CapacityLine";
import { Icon } from "../parts/Icon";

interface Props {
  lane: LaneView;
  isLive: boolean;
  showsHost: boolean;
}

export function LaneRow(props: Props) {
  const session = useSession();
  const { task } = props.lane;
  const { icon, tone } = stateOf(props.lane, props.isLive);
  return (
    <li>
      <button type="button" class="lane" id={`lane-${task}`} onClick={() => session.showLane(task)}>
        <Icon name={icon} tone={tone} />
        <LaneSummary {...props} />
      </button>
    </li>
  );
}

export function LaneSummary({ lane, isLive, showsHost }: Props) {
  const { task, brief, detail, account, capacity, host, repo, sentBack, spend } = lane;
  const { label } = stateOf(lane, isLive);
  // A waiting task's detail completes "waiting".
  const state = line(lane.state === "waiting" ? `${label} ${detail ?? ""}` : facts(label, detail));
  const rest = facts(
    !capacity && account && `@${account}`,
    showsHost && host,
    repo,
    sentBack !== undefined && `sent back ${count(sentBack, "time")}`,
  );
  return (
    <span class="lane-summary">
      <span class="lane-top">
        <span class="lane-state">
          <strong>{line(task)}</strong> <span class="faint small">{state}</span>
        </span>{" "}
        <span class="post-when figure">{cost(spend)}</span>
      </span>
      <span class="one-line" title={line(brief)}>
        {line(brief)}
      </span>
      {(capacity || rest) && (
        <span class="facts small">
          {capacity && <CapacityLine text={capacity} />} <span class="faint">{line(rest)}</span>
        </span>
      )}
    </span>
  );
}
