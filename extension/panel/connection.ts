import { Runs } from "./state/runs";
import { Store } from "./state/store";
import type { Transport } from "./transport";
import { showPhone } from "./views/dialogs/PreviewDialog";

export interface Connection {
  /** It outlasts an outage, so that the reader keeps their place. */
  runs?: Runs;
  isConnecting?: boolean;
  /** Why the sidecar cannot be reached. */
  outage?: string;
}

export function connect(host: Transport): Store<Connection> {
  const connection = new Store<Connection>({});
  host.listen((event) => {
    const { runs } = connection.value;
    switch (event.type) {
      case "connected": {
        const current = runs?.root === event.root ? runs : new Runs(host, event.root, event.page);
        if (runs !== current) runs?.unsubscribe();
        connection.set({ runs: current });
        current.subscribe();
        return current.show(event.page);
      }
      case "page":
        return runs?.show(event.page);
      case "showReview":
        return runs?.session.value.tab.set("review");
      case "showPhone":
        return runs && showPhone(runs);
      case "connecting":
        return connection.set({ runs, isConnecting: true });
      case "disconnected":
        return connection.set({ runs, outage: event.reason });
      case "notification": {
        const { method, params } = event.notification;
        if (method === "autodev/update") runs?.session.value.apply(params);
        if (method === "autodev/runsUpdate") runs?.apply(params);
      }
    }
  });
  return connection;
}
