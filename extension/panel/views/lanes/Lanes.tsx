import { useLayoutEffect, useRef } from "preact/hooks";
import type { LaneRow as Lane, LeadRow } from "../../../../shared/protocol/protocol";
import type { Session } from "../../state/session";
import { line } from "../../text/safe";
import { CriterionList } from "../Criteria";
import { LeadDialog } from "../dialogs/LeadDialog";
import { SessionContext, useSession, useStore } from "../hooks";
import { Avatar, Name } from "../parts/Author";
import { Button } from "../parts/Button";
import { Headroom } from "../parts/Headroom";
import { Pending, Problem } from "../parts/Status";
import { Thread } from "../thread/Thread";
import { LaneRow, LaneSummary } from "./LaneRow";
import { Timeline } from "./Timeline";

/** The lead, the lanes and their timeline; or one lane's thread. */
export function Lanes() {
  const session = useSession();
  const view = useStore(session.view);
  const opened = useStore(session.openLane);
  const left = useRef<string | undefined>(undefined);
  useLayoutEffect(() => {
    if (!opened && left.current) document.getElementById(`lane-${left.current}`)?.focus();
    left.current = opened?.lane;
  }, [opened]);
  if (!view?.swarm) return null;
  const { swarm, alive, laneRows } = view;
  const lane = laneRows.find(({ task }) => task === opened?.lane);
  if (opened && lane) return <LaneThread key={lane.task} lane={lane} session={opened} />;
  return (
    <div class="lanes">
      {view.leadRow && <Lead lead={swarm.lead} facts={view.leadFacts ?? ""} {...view.leadRow} />}
      <h2 class="caption">
        Tasks <span class="aside">{view.progress}</span>
      </h2>
      <ul>
        {laneRows.map((lane) => (
          <LaneRow key={lane.task} lane={lane} />
        ))}
      </ul>
      <Timeline swarm={swarm} isLive={alive} />
    </div>
  );
}

function Lead({ lead, term, headroom, facts, obstacle }: LeadRow & { lead?: string; facts: string }) {
  const { dialog } = useSession();
  if (!lead) return <p class="log-empty">{term}</p>;
  return (
    <div class="post" role="group" aria-label="Lead">
      <Avatar name={lead} />
      <div class="post-head">
        <span class="post-who">
          <Name name={lead} />
          <span class="move">{term}</span>
        </span>
        <Button icon="arrow-swap" label="Change the lead" onClick={() => dialog.set(<LeadDialog />)} />
      </div>
      <div class="facts small">
        <Headroom of={headroom} />
        <span class="faint">{line(facts)}</span>
      </div>
      {obstacle && <p class="small">{line(obstacle)}</p>}
    </div>
  );
}

function LaneThread({ lane, session }: { lane: Lane; session: Session }) {
  const run = useSession();
  const { text, tone } = lane.ifEmpty ?? {};
  const head = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => head.current?.querySelector("button")?.focus(), []);
  return (
    <>
      <div class="lane lane-head" ref={head}>
        <Button icon="arrow-left" label="Back to all lanes" onClick={() => run.showLane(undefined)} />
        <LaneSummary lane={lane} />
      </div>
      {lane.criterionRows && (
        <div class="criteria small">
          <CriterionList rows={lane.criterionRows} />
        </div>
      )}
      <Problem text={useStore(session.problem)} />
      <SessionContext.Provider value={session}>
        <Thread ifEmpty={text && tone === "active" ? <Pending text={text} /> : text} />
      </SessionContext.Provider>
    </>
  );
}
