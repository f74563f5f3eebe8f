import { useLayoutEffect, useState } from "preact/hooks";
import type { Action, RestoreTarget, Screen, Section } from "../../../../shared/protocol/protocol";
import type { Request } from "../../state/run";
import type { Runs } from "../../state/runs";
import type { Session } from "../../state/session";
import { line } from "../../text/safe";
import { useActionTask, useAnswer, useSession } from "../hooks";
import { Button } from "../parts/Button";
import { Fields, type Typed } from "../parts/Fields";
import { Pending } from "../parts/Status";
import { Sections } from "../parts/Sections";
import { Dialog } from "./Dialog";

type Preview = Request & { label: string };

/** Shows what a request would do, and sends it if the user agrees. `onAgreed` is called once that is done. */
export function showPreview(session: Session, preview: Preview, onAgreed?: () => void): void {
  session.dialog.set(<PreviewDialog preview={preview} onAgreed={onAgreed} />);
}

export function showRestore(session: Session, params: RestoreTarget): void {
  showPreview(session, { label: "Restore", method: "autodev/restorePreview", params });
}

/** A phone is the machine's, so there is one such dialog, and it outlasts the page and the run that it opened over. */
export function showPhone({ machine }: Runs): void {
  showPreview(machine, { label: "Pair or unpair a phone", method: "autodev/phone", params: {} });
}

function PreviewDialog({ preview, onAgreed }: { preview: Preview; onAgreed?: () => void }) {
  const session = useSession();
  const task = useActionTask();
  const screen = useAnswer(async () => (await task.request(preview)).screen);
  const [outcome, setOutcome] = useState<Section[]>();
  const [next, setNext] = useState<Screen>();
  const [typed, setTyped] = useState<Typed>({});
  useLayoutEffect(() => task.cancel, []);
  const shown = next ?? screen.value;
  const { accept, awaits, fields = [] } = (!outcome && shown) || {};
  const send = async (request: Request, signal: AbortSignal) => {
    const result = await task.request(request, typed, signal);
    setNext(result.screen);
    return result.screen?.awaits ? task.request(result.screen.awaits, {}, signal) : result;
  };
  // No page shows what has changed on the machine, so its dialog says so.
  const isMachines = session === session.runs.machine;
  const agree = async (request: Action, signal: AbortSignal, close: () => void) => {
    const result = await send(request, signal).catch((error: unknown) => {
      // It may have been refused because things have changed, so they are shown again.
      setNext(undefined);
      screen.again();
      throw error;
    });
    onAgreed?.();
    session.thread.follow();
    if (result.outcome) setOutcome(result.outcome);
    else if (isMachines && request.done) setOutcome([{ lines: [{ text: request.done }] }]);
    else if (!result.screen) close();
  };
  const buttons = (close: () => void) =>
    (awaits ?? accept) && (
      <>
        {awaits && <Pending text={awaits.label} />}
        <Button onClick={close}>Cancel</Button>
        {accept && !awaits && (
          <Button
            kind="primary"
            busy={task.busy}
            onClick={() => task.run((signal) => agree(accept, signal, close))}
          >
            {accept.label}
          </Button>
        )}
      </>
    );
  const title = (!(outcome && (next || isMachines)) && shown?.question) || preview.label;
  return (
    <Dialog title={line(title)} subject={screen} problem={task.problem} buttons={buttons}>
      {({ sections }) => (
        <div class="terms stack" role={outcome && "status"}>
          <Sections sections={outcome ?? next?.sections ?? sections} />
          <Fields fields={fields} typed={typed} onChange={setTyped} />
        </div>
      )}
    </Dialog>
  );
}
