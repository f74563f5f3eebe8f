import type { RestorePreview, RestoreTarget } from "../../../../shared/protocol/protocol";
import { count } from "../../text/figures";
import { line } from "../../text/safe";
import { useAnswer, useSession } from "../hooks";
import { Changes } from "../parts/Changes";
import { Dialog } from "./Dialog";

export function RestoreDialog({ target }: { target: RestoreTarget }) {
  const session = useSession();
  const preview = useAnswer(() => session.call("autodev/restorePreview", target));
  const run = async ({ digest }: RestorePreview, signal: AbortSignal) => {
    await session.call("autodev/restore", { ...target, digest }, signal);
    session.thread.follow();
  };
  const hasWork = (preview: RestorePreview) => preview.changes.length > 0 || preview.interrupted;
  return (
    <Dialog
      title={target.undo ? "Undo the last restore" : `Restore to post ${target.seq}`}
      subject={preview}
      accept={
        preview.value && hasWork(preview.value) ? { label: target.undo ? "Undo" : "Restore", run } : undefined
      }
    >
      {(preview) =>
        hasWork(preview) ? <Preview preview={preview} /> : <p>The files are already as they were.</p>
      }
    </Dialog>
  );
}

function Preview({ preview: { changes, spared, interrupted, live } }: { preview: RestorePreview }) {
  return (
    <>
      {live && <p>It waits for this turn to end. Cancel until then, and the run goes on.</p>}
      {interrupted && <p>The last restore stopped halfway.</p>}
      <div class="card">
        <p class="work-head">{count(changes.length, "file")} will change</p>
        <Changes changes={changes} />
      </div>
      {spared.map(({ path, why }) => (
        <p class="faint small">{line(`${path} is left alone because it ${why}.`)}</p>
      ))}
      <p class="faint small">
        The files as they are now are saved first, so you can undo this. Commits and the thread stay, and the
        run is left paused.
      </p>
    </>
  );
}
