import type { Transport } from "../transport";
import { Session } from "./session";
import { Store } from "./store";

export interface Connection {
  /** It outlasts an outage, so that the reader keeps their place. */
  session?: Session;
  isConnecting?: boolean;
  /** Why the sidecar cannot be reached. */
  outage?: string;
}

export function connect(host: Transport): Store<Connection> {
  const connection = new Store<Connection>({});
  host.listen((event) => {
    const { session } = connection.value;
    switch (event.type) {
      case "connected": {
        const current = session?.root === event.root ? session : new Session(host, event.root);
        if (session !== current) session?.unsubscribe();
        connection.set({ session: current });
        return current.subscribe();
      }
      case "connecting":
        return connection.set({ session, isConnecting: true });
      case "disconnected":
        return connection.set({ session, outage: event.reason });
      case "showReview":
        return session?.tab.set("review");
      case "notification":
        if (event.notification.method === "autodev/update") session?.apply(event.notification.params);
    }
  });
  return connection;
}
