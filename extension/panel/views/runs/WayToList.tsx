// The ways from a run's page to the list.
import { useLayoutEffect, useRef } from "preact/hooks";
import { useSession, useStore } from "../hooks";
import { Button, LinkButton } from "../parts/Button";
import { Icon } from "../parts/Icon";

function useIsOneOfSeveral(): boolean {
  const { runs, pinned } = useSession();
  return Boolean(useStore(runs.list)?.several || pinned);
}

/** Above one of several runs, with what the others need. */
export function BackBar() {
  const { runs, view, pinned } = useSession();
  const button = useRef<HTMLButtonElement>(null);
  const run = useStore(view)?.run ?? pinned;
  const waiting = useStore(runs.list)?.needsYou.filter((need) => need.run !== run).length;
  // The row that led here is gone.
  useLayoutEffect(() => void (document.hasFocus() && button.current?.focus()), []);
  if (!useIsOneOfSeveral()) return null;
  return (
    <nav class="back spread small" aria-label="Runs">
      <button ref={button} onClick={() => runs.open("list")}>
        <Icon icon="arrow-left" />
        All runs{" "}
        {Boolean(waiting) && (
          <span class="badge" title="What other runs need of you">
            {waiting}
          </span>
        )}
      </button>
      <span class="one-line faint typed">{run}</span>
    </nav>
  );
}

/** In the header of the only run. */
export function ListButton() {
  const { runs, view } = useSession();
  const isDemo = useStore(view)?.demo;
  if (useIsOneOfSeveral() || isDemo) return null;
  const label = "Add another goal, or read past runs";
  return <Button icon="list-unordered" label={label} onClick={() => runs.open("list")} />;
}

/** Where there is no run yet. */
export function ListLink() {
  const { runs } = useSession();
  if (useIsOneOfSeveral()) return null;
  const text = "Queue several goals, or read past runs";
  return <LinkButton class="small" text={text} onClick={() => runs.open("list")} />;
}
