import { useLayoutEffect, useState } from "preact/hooks";
import type { Screen, Section } from "../../../../shared/protocol/protocol";
import type { Request } from "../../state/run";
import { line } from "../../text/safe";
import { useActions, useAnswer, useSession, useTask } from "../hooks";
import { Button } from "../parts/Button";
import { Fields, type Typed } from "../parts/Fields";
import { Pending } from "../parts/Pending";
import { Sections } from "../parts/Sections";
import { Dialog } from "./Dialog";

interface Props {
  title: string;
  preview: Request;
  /** Called once what the user agreed to is done. */
  onAgreed?: () => void;
}

/** Shows what a request would do, and sends it if the user agrees. */
export function PreviewDialog({ title, preview, onAgreed }: Props) {
  const session = useSession();
  const perform = useActions();
  const task = useTask();
  const screen = useAnswer(async () => (await perform(preview)).screen);
  const [outcome, setOutcome] = useState<Section[]>();
  const [next, setNext] = useState<Screen>();
  const [typed, setTyped] = useState<Typed>({});
  useLayoutEffect(() => task.cancel, []);
  const shown = next ?? screen.value;
  const { accept, awaits, fields = [] } = (!outcome && shown) || {};
  const send = async (request: Request, signal: AbortSignal) => {
    const result = await perform(request, typed, signal);
    setNext(result.screen);
    return result.screen?.awaits ? perform(result.screen.awaits, {}, signal) : result;
  };
  const agree = async (request: Request, signal: AbortSignal, close: () => void) => {
    const result = await send(request, signal).catch((error: unknown) => {
      // It may have been refused because things have changed, so they are shown again.
      setNext(undefined);
      screen.again();
      throw error;
    });
    onAgreed?.();
    session.thread.follow();
    if (result.outcome) setOutcome(result.outcome);
    else if (!result.screen) close();
  };
  const buttons = (close: () => void) =>
    awaits ? (
      <>
        <Pending text={awaits.label} />
        <Button onClick={close}>Cancel</Button>
      </>
    ) : (
      accept && (
        <>
          <Button onClick={close}>Cancel</Button>
          <Button
            kind="primary"
            icon={task.busy ? "loading" : undefined}
            unavailable={task.busy}
            onClick={() => task.run((signal) => agree(accept, signal, close))}
          >
            {accept.label}
          </Button>
        </>
      )
    );
  return (
    <Dialog
      title={line((outcome && next ? title : shown?.question) || title)}
      subject={screen}
      problem={task.problem}
      buttons={buttons}
    >
      {({ sections }) => (
        <div class="terms stack" role={outcome && "status"}>
          <Sections sections={outcome ?? next?.sections ?? sections} />
          <Fields fields={fields} typed={typed} onChange={setTyped} />
        </div>
      )}
    </Dialog>
  );
}
