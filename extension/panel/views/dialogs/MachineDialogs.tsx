import type { Connection } from "../../state/connection";
import type { Store } from "../../state/store";
import { SessionContext, useStore } from "../hooks";
import { Dialogs } from "./Dialogs";

/** What the host opens about the machine, over whichever page is on show. */
export function MachineDialogs({ connection }: { connection: Store<Connection> }) {
  const { runs } = useStore(connection);
  return runs ? (
    <SessionContext.Provider key={runs.root} value={runs.machine}>
      <Dialogs />
    </SessionContext.Provider>
  ) : null;
}
