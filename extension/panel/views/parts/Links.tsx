import type { ComponentChildren } from "preact";
import type { Place } from "../../text/paths";
import { useSession } from "../hooks";

export function FileLink({ place, children }: { place: Place; children: ComponentChildren }) {
  const { host, root } = useSession();
  if (!host.actions.includes("openFile")) return <>{children}</>;
  const open = () => host.act({ kind: "openFile", root, ...place });
  return (
    <Link title={`Open ${place.path}`} open={open}>
      {children}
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
