import { archiving, worktreeFate } from "../../state/archive";
import { useAnswer, useSession } from "../hooks";
import { Dialog } from "./Dialog";

export function NewRunDialog() {
  const session = useSession();
  const preview = useAnswer(() => session.call("autodev/newRunPreview", {}));
  const run = async () => {
    await session.call("autodev/newRun", {});
    session.dialog.set(undefined);
  };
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
