import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useSession, useTask, type Answer } from "../hooks";
import { Button } from "../parts/Button";
import { Pending } from "../parts/Pending";
import { Problem } from "../parts/Problem";

interface Props<T> {
  title: string;
  /** What the dialog is about. It is asked for again if accepting fails, since it may have changed. */
  subject: Answer<T>;
  /** `signal` aborts when the dialog goes, by whatever way. */
  accept?: { label: string; run: (subject: T, signal: AbortSignal) => Promise<unknown>; staysOpen?: boolean };
  children: (subject: T) => ComponentChildren;
}

export function Dialog<T>({ title, subject, accept, children }: Props<T>) {
  const { dialog } = useSession();
  const task = useTask();
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    element.current?.showModal();
    return task.cancel;
  }, []);
  const close = () => element.current?.close();
  const { value, problem, busy, again } = subject;
  const onAccept = () => {
    if (!accept || value === undefined) return;
    task.run((signal) =>
      accept.run(value, signal).then(accept.staysOpen ? undefined : close, (error: unknown) => {
        again();
        throw error;
      }),
    );
  };
  return (
    <dialog ref={element} aria-label={title} onClose={() => dialog.set(undefined)}>
      <div class="dialog-title">
        <h2>{title}</h2>
        <Button kind="quiet" icon="close" label="Close" onClick={close} />
      </div>
      <div class="dialog-body stack" tabIndex={0}>
        <Problem text={problem ?? task.problem} />
        {value === undefined ? !problem && <Pending text="Loading…" /> : children(value)}
      </div>
      {problem && (
        <div class="dialog-actions actions">
          <Button kind="primary" icon={busy ? "loading" : undefined} onClick={again}>
            Try again
          </Button>
        </div>
      )}
      {accept && value !== undefined && (
        <div class="dialog-actions actions">
          <Button onClick={close}>Cancel</Button>
          <Button
            kind="primary"
            icon={task.busy ? "loading" : undefined}
            unavailable={task.busy}
            onClick={onAccept}
          >
            {accept.label}
          </Button>
        </div>
      )}
    </dialog>
  );
}
