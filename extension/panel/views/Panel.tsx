import { Fragment } from "preact";
import { useEffect } from "preact/hooks";
import type { Connection } from "../state/connection";
import { named } from "../state/run";
import type { Runs } from "../state/runs";
import type { Store } from "../state/store";
import { tabTitle } from "../text/title";
import { Announcer } from "./Announcer";
import { Composer } from "./Composer";
import { Dialogs } from "./dialogs/Dialogs";
import { Header } from "./Header";
import { SessionContext, useSession, useStore } from "./hooks";
import { NeedsYou } from "./needs/NeedsYou";
import { Button } from "./parts/Button";
import { Pending } from "./parts/Pending";
import { Problem } from "./parts/Problem";
import { RunsContext, useRuns } from "./runs/context";
import { RunsPage } from "./runs/RunsPage";
import { BackBar } from "./runs/WayToList";
import { Setup } from "./setup/Setup";
import { Tabs } from "./Tabs";

export function Panel({ connection }: { connection: Store<Connection> }) {
  const { runs, outage, isConnecting } = useStore(connection);
  if (!runs) return <Banner problem={outage} />;
  return (
    <RunsContext.Provider key={runs.root} value={runs}>
      <Pages runs={runs} outage={outage} isConnecting={isConnecting} />
    </RunsContext.Provider>
  );
}

function Pages({ runs, outage, isConnecting }: Connection & { runs: Runs }) {
  const page = useStore(runs.page);
  const session = useStore(runs.session);
  if (!page) return <Banner problem={outage} />;
  return (
    <SessionContext.Provider key={page} value={session}>
      {page === "list" ? (
        <>
          {(outage || isConnecting) && <Banner problem={outage} />}
          <RunsPage isCutOff={outage !== undefined} />
        </>
      ) : (
        <>
          <BackBar />
          <Project outage={outage} isConnecting={isConnecting} />
        </>
      )}
    </SessionContext.Provider>
  );
}

function Project({ outage, isConnecting }: Omit<Connection, "runs">) {
  const session = useSession();
  const view = useStore(session.view);
  const problem = useStore(session.problem);
  const title = tabTitle(session.root, view, useStore(useRuns().list), outage !== undefined);
  useEffect(() => void session.host.setTitle?.(title), [title]);
  if (!view) return <Banner problem={outage ?? problem} />;
  return (
    <>
      {(outage || problem || isConnecting) && <Banner problem={outage ?? problem} />}
      {view.banner && (
        <div class="banner" role="note">
          <p>{view.banner}</p>
          <div class="actions">
            <Button icon="close" onClick={() => session.host.act({ kind: "endDemo" })}>
              End the demo
            </Button>
          </div>
        </div>
      )}
      {view.begun ? (
        // Ids begin again with each run, so no card, draft or dialog is carried over.
        <Fragment key={view.run}>
          <Header view={view} />
          <NeedsYou cards={view.cards} />
          <Tabs hasLanes={view.swarm !== undefined} />
          {!view.readOnly && (
            <Composer isSwarm={view.swarm !== undefined} sendNow={named(view.actions, "sendNow")} />
          )}
          <Dialogs />
          <Announcer status={view.headline.label} />
        </Fragment>
      ) : (
        <Setup draft={view.draft} />
      )}
    </>
  );
}

function Banner({ problem }: { problem: string | undefined }) {
  return <div class="banner">{problem ? <Problem text={problem} /> : <Pending text="Connecting…" />}</div>;
}
