import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { LaneView, SwarmView } from "../../../../shared/protocol/protocol";
import type { Session } from "../../state/session";
import { hasSeveralHosts, progress } from "../../state/swarm";
import { facts } from "../../text/figures";
import { line } from "../../text/safe";
import { SessionContext, useSession, useStore } from "../hooks";
import { Avatar, Name } from "../parts/Author";
import { Button } from "../parts/Button";
import { CapacityLine } from "../parts/CapacityLine";
import { Pending } from "../parts/Pending";
import { Problem } from "../parts/Problem";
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
  const { swarm, alive } = view;
  const context = { isLive: alive, showsHost: hasSeveralHosts([swarm, ...swarm.lanes]) };
  const lane = swarm.lanes.find(({ task }) => task === opened?.lane);
  if (opened && lane) {
    return (
      <LaneThread
        key={lane.task}
        session={opened}
        ifEmpty={whyEmpty(lane, alive)}
        onBack={() => session.showLane(undefined)}
      >
        <LaneSummary lane={lane} {...context} />
      </LaneThread>
    );
  }
  return (
    <div class="lanes">
      <Lead swarm={swarm} showsHost={context.showsHost} />
      <h2 class="caption">
        Tasks <span class="aside">{progress(swarm.lanes)}</span>
      </h2>
      <ul>
        {swarm.lanes.map((lane) => (
          <LaneRow key={lane.task} lane={lane} {...context} />
        ))}
      </ul>
      <Timeline key={view.run} swarm={swarm} isLive={alive} />
    </div>
  );
}

function Lead({ swarm, showsHost }: { swarm: SwarmView; showsHost: boolean }) {
  const { dialog } = useSession();
  const { lead, epoch, host, capacity, down, succession } = swarm;
  if (!lead) return <p class="log-empty">Nobody leads now.</p>;
  return (
    <div class="post" role="group" aria-label="Lead">
      <Avatar name={lead} />
      <div class="post-head">
        <span class="post-who">
          <Name name={lead} />
          <span class="move">leads, epoch {epoch}</span>
        </span>
        <Button
          kind="quiet"
          icon="arrow-swap"
          label="Change the lead"
          onClick={() => dialog.set({ kind: "lead" })}
        />
      </div>
      <div class="facts small">
        {capacity && <CapacityLine text={capacity} />}
        <span class="faint">
          {line(facts(showsHost && host, succession[0] && `next: ${succession[0].name}`))}
        </span>
      </div>
      {down && <p class="small">It cannot go on, because {line(down)}.</p>}
    </div>
  );
}

/** A lane's set-up can take minutes, or fail, before there is anything on its thread. */
function whyEmpty({ state }: LaneView, isLive: boolean): ComponentChildren {
  if (state === "running" && isLive) return <Pending text="Setting up its worktree…" />;
  return state === "blocked" ? "It could not begin. Its whole report is in the Thread tab." : undefined;
}

function LaneThread(props: {
  session: Session;
  ifEmpty: ComponentChildren;
  onBack: () => void;
  children: ComponentChildren;
}) {
  const head = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => head.current?.querySelector("button")?.focus(), []);
  return (
    <>
      <div class="lane lane-head" ref={head}>
        <Button kind="quiet" icon="arrow-left" label="Back to all lanes" onClick={props.onBack} />
        {props.children}
      </div>
      <Problem text={useStore(props.session.problem)} />
      <SessionContext.Provider value={props.session}>
        <Thread ifEmpty={props.ifEmpty} />
      </SessionContext.Provider>
    </>
  );
}
