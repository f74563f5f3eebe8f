import { useSession } from "../hooks";
import { Button } from "./Button";
import { CopyButton } from "./Command";

/** Opens one of the run's records. A host that opens no files gives its path. */
export function OpenFile({ path, what }: { path: string; what: string }) {
  const session = useSession();
  if (!session.host.isEditor) return <CopyButton text={path} label={`Copy the path of the ${what}`} />;
  return <Button icon="go-to-file" label={`Open ${what}`} onClick={() => session.showFile({ path })} />;
}
