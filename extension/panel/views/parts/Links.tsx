import { createContext, toChildArray, type ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import type { WorktreeView } from "../../../../shared/protocol/protocol";
import { shortened, type Place } from "../../text/paths";
import { SessionContext, useSession } from "../hooks";

/** The copy that the paths within mean, where that is not the run's. */
export const InWorktree = createContext<WorktreeView | undefined>(undefined);

export function FileLink({ place, children }: { place: Place; children: ComponentChildren }) {
  // An outage is told of before there is a session.
  const session = useContext(SessionContext);
  const worktree = useContext(InWorktree);
  if (!session?.host.isEditor || !session.folderOf(place, worktree)) return <>{children}</>;
  return (
    <Link title={`Open ${place.path}`} open={() => session.showFile(place, worktree)}>
      {toChildArray(children).map((child) => (child === place.path ? shortened(child) : child))}
    </Link>
  );
}

export function WebLink({ url, children }: { url: string; children: ComponentChildren }) {
  const { host } = useSession();
  return (
    <Link title={url} open={() => host.act({ kind: "openLink", url })}>
      {children}
    </Link>
  );
}

// There is no href, so only the host can follow a link, and nothing is fetched ahead of a click.
function Link({ title, open, children }: { title: string; open: () => void; children: ComponentChildren }) {
  return (
    <span
      class="link"
      role="link"
      tabIndex={0}
      title={title}
      onClick={open}
      onKeyDown={(event) => event.key === "Enter" && open()}
    >
      {children}
    </span>
  );
}
