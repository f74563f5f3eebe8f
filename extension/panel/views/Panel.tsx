import { Fragment } from "preact";
import { useEffect } from "preact/hooks";
import type { Connection } from "../connection";
import { named, type Run } from "../state/run";
import type { Runs } from "../state/runs";
import type { Store } from "../state/store";
import { statusInTitle, tabTitle } from "../text/title";
import { Announcer } from "./Announcer";
import { Composer } from "./Composer";
import { OpenDialog } from "./dialogs/Dialog";
import { Header } from "./Header";
import { SessionContext, useSession, useStore } from "./hooks";
import { NeedsYou } from "./needs/NeedsYou";
import { Button } from "./parts/Button";
import { Banner } from "./parts/Status";
import { RunsPage } from "./runs/RunsPage";
import { BackBar } from "./runs/WayToList";
import { Setup } from "./setup/Setup";
import { Tabs } from "./Tabs";

export function Panel({ connection }: { connection: Store<Connection> }) {
  const { runs, ...link } = useStore(connection);
  return runs ? <Project key={runs.root} runs={runs} {...link} /> : <Banner problem={link.outage} />;
}

function Project({ runs, outage, isConnecting }: Connection & { runs: Runs }) {
  const page = useStore(runs.page);
  const list = useStore(runs.list);
  const session = useStore(runs.session);
  const view = useStore(session.view);
  const problem = useStore(session.problem);
  const isListing = page === "list";
  const isOnRun = page && !isListing;
  const status = outage === undefined ? statusInTitle(list, view, isListing) : "Disconnected";
  const title = tabTitle(status, view?.root ?? list?.root ?? runs.root);
  useEffect(() => void runs.host.setTitle?.(title), [title]);
  const shown = isListing ? <RunsPage /> : isOnRun && view && <RunPage view={view} />;
  return (
    <>
      <SessionContext.Provider key={page} value={session}>
        {isOnRun && <BackBar />}
        {(outage || problem || isConnecting || !shown) && <Banner problem={outage ?? problem} />}
        {shown}
      </SessionContext.Provider>
      <SessionContext.Provider value={runs.machine}>
        <OpenDialog />
      </SessionContext.Provider>
    </>
  );
}

function RunPage({ view }: { view: Run }) {
  const session = useSession();
  return (
    <>
      {view.banner && (
        <div class="banner stack" role="note">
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
          <OpenDialog />
          <Announcer status={view.headline.label} />
        </Fragment>
      ) : (
        <Setup draft={view.draft} />
      )}
    </>
  );
}
