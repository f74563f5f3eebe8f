import type { DiffParams } from "../../../../shared/protocol/protocol";
import { patchLines } from "../../text/diff";
import { exact } from "../../text/safe";
import { useAnswer, useSession } from "../hooks";
import { Diff } from "../parts/Diff";
import { Dialog } from "./Dialog";

/** For a host that has no diff editor. */
export function DiffDialog({ turn, path }: { turn: Omit<DiffParams, "root">; path: string }) {
  const session = useSession();
  const diff = useAnswer(() => session.call("autodev/diff", { ...turn, patch: true }));
  return (
    <Dialog title={`${exact(path)} in post ${turn.seq}`} subject={diff}>
      {({ files }) => {
        const file = files.find((file) => file.path === path);
        const lines = patchLines(file?.patch ?? "");
        return (
          <>
            {file?.note && <p>{file.note}</p>}
            {lines.length > 0 ? <Diff lines={lines} /> : !file?.note && <p>No line of this file changed.</p>}
          </>
        );
      }}
    </Dialog>
  );
}
