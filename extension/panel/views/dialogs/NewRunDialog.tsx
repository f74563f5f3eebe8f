import { archiving, worktreeFate } from "../../state/archive";
import { useAnswer, useSession } from "../hooks";
import { Dialog } from "./Dialog";

export function NewRunDialog() {
  const session = useSession();
  const preview = useAnswer(() => session.call("autodev/newRunPreview", {}));
  const run = (_: unknown, signal: AbortSignal) => session.call("autodev/newRun", {}, signal);
  return (
    <Dialog title="New run" subject={preview} accept={{ label: "Archive", run }}>
      {({ worktree }) => (
        <>
          <p>{archiving}</p>
          {worktree && <p>{worktreeFate(worktree)}</p>}
        </>
      )}
    </Dialog>
  );
}
