import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useSession, useStore, type Answer } from "../hooks";
import { Button } from "../parts/Button";
import { Pending, Problem } from "../parts/Status";

/** Draws the session's dialog, if it has one. */
export const OpenDialog = () => <>{useStore(useSession().dialog)}</>;

interface Props<T> {
  title: string;
  /** What the dialog is about. */
  subject: Partial<Answer<T | undefined>>;
  /** Why the last thing that the user asked for failed. */
  problem?: string;
  buttons?: (close: () => void) => ComponentChildren;
  children: (subject: T) => ComponentChildren;
}

export function Dialog<T>({ title, subject, problem, buttons, children }: Props<T>) {
  const { dialog } = useSession();
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current?.showModal(), []);
  const body = useRef<HTMLDivElement>(null);
  // The user may have scrolled down to a field, and a problem or the next screen begins at the top.
  useLayoutEffect(() => body.current?.scrollTo(0, 0), [title, problem]);
  const close = () => element.current?.close();
  const { value, busy, again } = subject;
  const footer = subject.problem ? (
    <Button kind="primary" icon={busy ? "loading" : undefined} onClick={() => again?.()}>
      Try again
    </Button>
  ) : (
    buttons?.(close)
  );
  return (
    <dialog ref={element} aria-label={title} onClose={() => dialog.set(undefined)}>
      <div class="dialog-title spread">
        <h2>{title}</h2>
        <Button icon="close" label="Close" onClick={close} />
      </div>
      <div ref={body} class="dialog-body stack" tabIndex={0}>
        <Problem text={problem} />
        <Problem text={subject.problem === problem ? undefined : subject.problem} />
        {value === undefined ? !subject.problem && <Pending text="Loading…" /> : children(value)}
      </div>
      {footer && <div class="dialog-actions actions">{footer}</div>}
    </dialog>
  );
}
