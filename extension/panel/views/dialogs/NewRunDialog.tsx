import { line } from "../../text/safe";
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
          <p>
            This run's thread is archived, with any queued messages. Your files, the team and its memory stay.
          </p>
          {worktree && (
            <p>
              {line(
                worktree.kept
                  ? `Its branch ${worktree.branch} is kept, because it ${worktree.kept}.`
                  : `Its worktree and the branch ${worktree.branch} are removed: they hold nothing that you lack.`,
              )}
            </p>
          )}
        </>
      )}
    </Dialog>
  );
}
